#include "inspector/dwarf/compact/table.h"

#include "base/cursor.h"

bool table_init(struct table *table, struct bytes bytes)
{
	struct cursor c = cursor_over("table", bytes, false);
	uint64_t rows = bytes.size ? cursor_uleb(&c) : 0;

	*table = (struct table){ 0 };
	if (rows > bytes.size || rows > UINT32_MAX)
		return false;
	for (unsigned i = 0; i < TABLE_COLUMNS_MAX && cursor_remaining(&c); i++) {
		table->widths[i] = cursor_u8(&c);
		c.failed |= table->widths[i] > sizeof(uint64_t);
		table->columns[i] = cursor_bytes(&c, rows * table->widths[i]);
	}
	table->rows = c.failed ? 0 : (uint32_t)rows;
	return !c.failed;
}

void table_write(const struct table_row_array *rows, size_t step, unsigned omitted,
		 struct buffer *out)
{
	size_t count = (rows->count + step - 1) / step;
	uint64_t bits[TABLE_COLUMNS_MAX] = { 1 };

	out->failed |= rows->failed;
	ARRAY_FOREACH(row, rows)
		for (unsigned i = 0; i < TABLE_COLUMNS_MAX; i++)
			bits[i] |= row->values[i];
	buffer_append_uleb(out, count);
	for (unsigned i = 0; i < TABLE_COLUMNS_MAX; i++) {
		size_t width = !bits[i] || omitted & 1U << i
				       ? 0
				       : 8 - (size_t)__builtin_clzll(bits[i]) / 8;
		uint8_t *to = buffer_extend(out, 1 + count * width);

		if (!to)
			return;
		*to++ = (uint8_t)width;
		for (size_t row = 0; width && row < count; row++)
			for (size_t byte = 0; byte < width; byte++)
				to[byte * count + row] =
					(uint8_t)(rows->items[row * step].values[i] >> 8 * byte);
	}
}
