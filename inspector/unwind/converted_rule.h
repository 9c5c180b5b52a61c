/* Rows of the general tables, as kernel rules. One that does not fit that form is FRAME_UNKNOWN. */
#pragma once

#include <elfutils/libdw.h>

#include "inspector/sframe/sframe.h"
#include "inspector/unwind/kernel_rule.h"

/* Addresses are the file's, and a table may be NULL. */
struct kernel_rule rule_from_sframe(const struct sframe *sframe, uint64_t address);

/* *end is where the row ends, or 0 if `cfi` has none. */
struct kernel_rule rule_from_cfi(Dwarf_CFI *cfi, enum rule_table table, const struct frame_abi *cpu,
				 uint64_t address, uint64_t *end);
