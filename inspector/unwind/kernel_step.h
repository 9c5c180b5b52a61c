/* Unwinds a kernel's stack by one frame. It needs no file: only what a struct kernel_site says. */
#pragma once

#include "inspector/unwind/kernel_rule.h"
#include "inspector/unwind/walk.h"

/* `site` is that of the walk's last frame, on a CPU for which pt_regs_are_known(). */
void kernel_step(struct walk *walk, const struct kernel_site *site);
