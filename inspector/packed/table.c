#include "inspector/packed/table.h"

#include <sys/param.h>

static struct packed_column measure_column(const uint64_t *cells, size_t count, size_t columns,
					   size_t column)
{
	uint64_t least = count ? UINT64_MAX : 0, most = 0;

	for (size_t i = column; i < count * columns; i += columns) {
		least = MIN(least, cells[i]);
		most = MAX(most, cells[i]);
	}
	/* With no row of 0 bits, the size of a table bounds the number of its rows. */
	return (struct packed_column){ least, .width = bit_width((most - least) | (column == 0)) };
}

void packed_table_write(struct bytes rows, size_t row_size, struct buffer *out)
{
	const uint64_t *cells = (const uint64_t *)rows.data;
	size_t count = rows.size / row_size, columns = row_size / sizeof *cells;
	struct packed_column shapes[PACKED_COLUMNS_MAX];
	struct bit_writer bits = { 0 };

	out->failed |= count >= UINT32_MAX;
	buffer_append_uleb(out, count);
	for (size_t i = 0; i < columns; i++) {
		shapes[i] = measure_column(cells, count, columns, i);
		buffer_append_uleb(out, shapes[i].least);
		buffer_append_uleb(out, shapes[i].width);
	}
	for (size_t row = 0; row < count; row++)
		for (size_t i = 0; i < columns; i++)
			bits_put(&bits, *cells++ - shapes[i].least, shapes[i].width);
	bits_flush(&bits);
	part_put(out, &bits.bytes);
	buffer_fini(&bits.bytes);
}

void packed_table_open(struct packed_table *table, struct cursor *c, size_t row_size)
{
	uint64_t count = cursor_uleb(c);

	*table = (struct packed_table){ .count = (uint32_t)count };
	for (size_t i = 0; i < row_size / sizeof(uint64_t); i++) {
		uint64_t least = cursor_uleb(c), width = cursor_uleb(c);

		c->failed |= width > 64;
		table->columns[i] =
			(struct packed_column){ least, table->row_width, (uint32_t)width };
		table->row_width += (uint32_t)width;
	}
	table->cells = part_next(c);
	c->failed |= count >= UINT32_MAX || !table->row_width ||
		     (count * table->row_width + 7) / 8 != table->cells.size;
	if (c->failed)
		*table = (struct packed_table){ 0 };
}

uint32_t packed_table_count_up_to(const struct packed_table *table, uint64_t key)
{
	uint32_t low = 0, high = table->count;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (packed_cell(table, middle, 0) <= key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}
