/* The DWARF expressions that call frame information uses. */
#pragma once

#include "inspector/unwind/step.h"

struct expression_result {
	uint64_t value;
	bool is_value; /* of the register; otherwise it is the address where that was saved */
};

/* `cfa` is NULL for the CFA's own rule. Branches are STEP_BAD_RULE, so the work is bounded. */
enum step_outcome expression_evaluate(struct step *step, const Dwarf_Op *ops, size_t count,
				      const uint64_t *cfa, struct expression_result *result);
