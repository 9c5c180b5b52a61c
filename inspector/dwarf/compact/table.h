/*
 * A table of numbers that is read where it lies. Each column takes only as many bytes as its
 * largest number. All the lowest bytes of a column come first, then all the next: zstd does much
 * better on that than on rows.
 */
#pragma once

#include "base/buffer.h"

enum {
	TABLE_COLUMNS_MAX = 9
};

/* A zeroed struct is empty. */
struct table {
	uint32_t rows;
	uint8_t widths[TABLE_COLUMNS_MAX];
	const uint8_t *columns[TABLE_COLUMNS_MAX];
};

/* Borrows `bytes`. False if they are malformed. A table has no more rows than bytes. */
MUST_CHECK bool table_init(struct table *table, struct bytes bytes);

/* 0 past the last row. */
static inline uint64_t table_get(const struct table *table, uint64_t row, unsigned column)
{
	uint64_t value = 0;

	for (size_t i = row < table->rows ? table->widths[column] : 0; i-- > 0;)
		value = value << 8 | table->columns[column][i * table->rows + row];
	return value;
}

struct table_row {
	uint64_t values[TABLE_COLUMNS_MAX];
};
DEFINE_ARRAY(table_row);

/* Appends every `step`th row. The columns that have a bit in `omitted` will read as 0. */
void table_write(const struct table_row_array *rows, size_t step, unsigned omitted,
		 struct buffer *out);
