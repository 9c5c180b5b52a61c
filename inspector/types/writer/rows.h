/* The rows of a table of compact DWARF, before they are packed. */
#pragma once

#include "base/buffer.h"
#include "inspector/dwarf/compact/format.h"

struct table_row {
	uint64_t values[COMPACT_COLUMNS];
};
DEFINE_ARRAY(table_row);

/* Appends a table of every `step`th row. The columns that have a bit in `omitted` will read as 0.
 */
void rows_write(const struct table_row_array *rows, size_t step, unsigned omitted,
		struct buffer *out);
