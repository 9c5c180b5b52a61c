/*
 * DWARF, of which a type index is written, inflated, damaged and then asked. The last bytes of the
 * input, four at a time, are a position of three bytes and what to add there. So the seeds follow
 * the format. An input whose first byte is 0xff is, after that, an index as it stands.
 */
#include "inspector/types/index.h"
#include "inspector/types/queries.h"
#include "inspector/types/writer/index_writer.h"
#include "tests/fuzz/allocation_limit.h"
#include "tests/fuzz/bare_dwarf.h"
#include "tests/fuzz/both_ways.h"

enum {
	CHANGES = 6,
	CHANGES_SIZE = 4 * CHANGES,
	TYPES_ASKED = 3,
};

/* A change to compressed bytes would seldom get past zstd. */
static void inflate_index(struct bytes written, struct buffer *out)
{
	struct cursor c = cursor_over("index", written, false);
	uint64_t format = cursor_uleb(&c), size = cursor_uleb(&c);

	buffer_append_uleb(out, format);
	buffer_append_uleb(out, 0);
	if (size && ZSTD_decompress(buffer_extend(out, size), size, written.data + c.offset,
				    cursor_remaining(&c)) != size)
		abort();
}

static void ask_about(struct one_file *file, const struct type_name *name)
{
	AUTO_JSON cJSON *parameters = cJSON_CreateObject();

	json_add_text(parameters, "name", name->text);
	json_add_text(parameters, "type", name->text);
	json_add_text(parameters, "from", "00");
	json_add_text(parameters, "to", "00");

	AUTO_FREE char *as_json = cJSON_PrintUnformatted(parameters);
	json_add_text(parameters, "format", "c");

	AUTO_FREE char *as_c = cJSON_PrintUnformatted(parameters);
	one_file_ask(file, query_type, as_json, "");
	one_file_ask(file, query_type, as_c, "");
	one_file_ask(file, query_members, as_json, "");
	one_file_ask(file, query_diff, as_json, "");
}

static void ask(struct one_file *file)
{
	static query_handler *const lists[] = { query_dwarf_summary, query_units, query_types,
						query_functions, query_variables };
	struct type_index *index;
	struct type_name *name;
	struct error err;

	if (!type_index_of(file->file, &file->catalog, &index, &err))
		return;
	for (size_t i = 0; i < COUNT_OF(lists); i++)
		one_file_ask(file, lists[i], "{\"limit\": \"3\", \"inlined\": \"1\"}", "");
	one_file_ask(file, query_type, "{\"name\": \"Ab\"}", "");
	one_file_ask(file, query_type, "{\"id\": \"1e\"}", "");
	one_file_ask(file, query_diff, "{\"from\": \"00\", \"to\": \"00\", \"q\": \"A\"}", "");
	for (size_t i = 0; i < TYPES_ASKED && i < index->names.count; i++)
		if (type_index_name(index, i, &name, &err))
			ask_about(file, name);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size <= CHANGES_SIZE)
		return 0;

	bool is_index = *data == 0xff, is_damaged = is_index;
	SCOPED(one_file_fini)
	struct one_file real = one_file_of_dwarf(data, is_index ? 1 : size - CHANGES_SIZE);
	SCOPED(one_file_fini) struct one_file indexed = { real.catalog };
	AUTO_BUFFER struct buffer written = { 0 };
	AUTO_BUFFER struct buffer index = { 0 };
	struct error err;

	if (!real.file)
		return 0;
	if (is_index)
		buffer_append(&index, data + 1, size - 1);
	else if (type_index_write(real.file, &real.catalog, &written, &err) && written.size > 1 &&
		 written.data[1])
		inflate_index(buffer_bytes(&written), &index);
	for (size_t i = 1; !is_index && index.size && i <= CHANGES; i++) {
		const uint8_t *change = data + size - 4 * i;

		index.data[load_uint(change, 3, false) % index.size] += change[3];
		is_damaged |= change[3] != 0;
	}
	if (!index.size || !index_open(real.file, buffer_bytes(&index), &indexed.file, &err))
		return 0;
	ask(&indexed);
	/* It would be made again and again. */
	if (indexed.file->is_rejected && !is_damaged)
		abort();
	return 0;
}
