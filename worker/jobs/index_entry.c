#include "worker/jobs/index_entry.h"

void index_entry_write(const struct debug_file *file, const struct index_input_array *inputs,
		       struct bytes payload, struct buffer *out)
{
	uint64_t count = htole64(inputs->count);

	buffer_append(out, &count, sizeof count);
	buffer_append(out, inputs->items, array_bytes(inputs).size);
	if (payload.size)
		file_index_wrap(file, payload, out);
}

bool index_entry_read(struct bytes bytes, struct index_entry *entry, struct error *err)
{
	struct cursor c = cursor_over("index", bytes, false);
	uint64_t count = cursor_u64(&c);

	if (c.failed || count > cursor_remaining(&c) / sizeof *entry->inputs)
		return cursor_error(&c, err, "truncated");
	entry->input_count = (size_t)count;
	entry->inputs = (const void *)cursor_bytes(&c, count * sizeof *entry->inputs);
	entry->index_offset = cursor_remaining(&c) ? bytes.size - cursor_remaining(&c) : 0;
	return true;
}
