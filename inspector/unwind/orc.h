/* The kernel's own unwind table, in every version that x86-64 and LoongArch have had. */
#pragma once

#include "inspector/debug_file.h"
#include "inspector/unwind/kernel_rule.h"

#define ORC_SECTION ".orc_unwind"

/* In force from its address, which is the file's, to that of the next. */
struct orc_row {
	uint64_t address, entry;
	bool is_gap; /* it gives no rule */
};

struct orc_table {
	const struct orc_format *format;
	ARRAY(struct orc_row) rows; /* by address; of several at one, the last counts */
};

/*
 * The file, which must hold the section, owns the table. One that is damaged or of an unknown
 * version is ERR_BAD_INPUT.
 */
MUST_CHECK bool orc_table_of(struct debug_file *file, const struct orc_table **out,
			     struct error *err);

struct kernel_rule orc_row_rule(const struct orc_table *table, const struct orc_row *row);

/* The rule at one of the file's addresses, which may be FRAME_UNKNOWN. */
struct kernel_rule orc_table_find(const struct orc_table *table, uint64_t address);
