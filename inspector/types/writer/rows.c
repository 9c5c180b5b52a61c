#include "inspector/types/writer/rows.h"

#include "inspector/packed/table.h"

void rows_write(const struct table_row_array *rows, size_t step, unsigned omitted,
		struct buffer *out)
{
	AUTO_ARRAY struct table_row_array kept = { .failed = rows->failed };

	for (size_t i = 0; i < rows->count; i += step) {
		struct table_row row = rows->items[i];

		for (unsigned column = 0; column < COMPACT_COLUMNS; column++)
			if (omitted & 1U << column)
				row.values[column] = 0;
		array_push(&kept, row);
	}
	packed_table_write_array(&kept, out);
}
