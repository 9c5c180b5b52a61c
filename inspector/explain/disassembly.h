/* The `code` of a report. */
#pragma once

#include "base/json.h"
#include "inspector/explain/cpu.h"

struct code_place {
	bool is_64_bit;
	bool in_function;
	uint64_t offset; /* if so, of the trapping instruction from its start */
};

/* Adds "code" to `report`; and "code_note", which says why, if the bytes come without text. */
void disassembly_describe(const struct report_cpu *cpu, const struct logged_code *code,
			  const struct code_place *place, cJSON *report);
