/* The `explanation` of a report: what its registers held, and what its fault address reached. */
#pragma once

#include "inspector/debug_file.h"
#include "inspector/explain/cpu.h"

/*
 * Adds "variables", "access" and their like to `explanation`. `address` is that of the trapping
 * instruction in `file`, which must be the very build that ran.
 */
MUST_CHECK bool explanation_describe(struct debug_file *file, struct catalog *catalog,
				     uint64_t address, const struct log_report *report,
				     cJSON *explanation, struct error *err);
