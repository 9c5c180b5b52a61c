/*
 * Rows of numbers, read where they lie. Each column takes just the bits that the spread of its
 * values needs.
 */
#pragma once

#include "inspector/packed/bits.h"
#include "inspector/packed/part.h"

enum {
	PACKED_COLUMNS_MAX = 10
};

/* Borrows its bytes. A zeroed struct is empty. */
struct packed_table {
	struct bytes cells;
	uint32_t count; /* of rows; each takes at least a bit */
	uint32_t row_width;
	struct packed_column {
		uint64_t least;
		uint32_t offset, width;
	} columns[PACKED_COLUMNS_MAX];
};

/* `rows` is an array of structs of nothing but uint64_t, of `row_size` bytes each. */
void packed_table_write(struct bytes rows, size_t row_size, struct buffer *out);

/* Writes an ARRAY. If that ran out of memory, so has `out`. */
#define packed_table_write_array(array, out)                                                       \
	(packed_table_write(array_bytes(array), ARRAY_ITEM_SIZE(array), out),                      \
	 (void)((out)->failed |= (array)->failed))

/* Reads only its head. A malformed one fails `c`, and leaves the table empty. */
void packed_table_open(struct packed_table *table, struct cursor *c, size_t row_size);

static inline uint64_t packed_cell(const struct packed_table *table, uint64_t row, size_t column)
{
	const struct packed_column *shape = &table->columns[column];

	return shape->least +
	       bits_at(table->cells, row * table->row_width + shape->offset, shape->width);
}

/* The field of a row that was written as `type`. A row past the end gives some number. */
#define PACKED_FIELD(table, row, type, field)                                                      \
	packed_cell(table, row, offsetof(type, field) / sizeof(uint64_t))

/* In a table sorted by its first column, how many rows have at most `key` there. */
uint32_t packed_table_count_up_to(const struct packed_table *table, uint64_t key);
