/* Unwinds by SFrame, DWARF's CFI and the CPU's chain of frames: any stack but a kernel's. */
#pragma once

#include "inspector/addresses/space.h"
#include "inspector/unwind/walk.h"

bool general_walk_is_possible(const struct frame_abi *cpu);

/* Takes a walk that has started to its end. */
MUST_CHECK bool general_walk(struct walk *walk, struct address_space *space, struct error *err);
