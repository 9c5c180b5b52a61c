/*
 * Mends two things that QEMU writes and drgn misreads. The utsname of a kdump file is empty, so
 * libkdumpfile knows no CPU for it. And a CPU's note has its number plus one for a pid, so a drgn
 * that `trusts_pids` gives the registers to the task of that pid, and none to the one that ran.
 */
#pragma once

#include "cli/debug/debug_target.h"

/* If there is anything to mend, changes the target's `dump_path` to that of a scratch copy. */
MUST_CHECK bool drgn_dump_mend(struct debug_target *target, bool trusts_pids, struct error *err);
