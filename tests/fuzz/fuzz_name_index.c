/* The input as a worker's records, which must always make a sound index; and as a stored index. */
#include "tests/fuzz/fuzz.h"

#include "inspector/search/name_builder.h"
#include "inspector/search/name_search.h"

static void search_for(const struct name_index *index, const char *text)
{
	struct name_search search = { text, UINT32_MAX, .wanted = 8, .arch = "" };
	struct error err;

	if (name_index_search(index, &search, &err))
		ARRAY_FOREACH(each, &search.hits) {
			AUTO_JSON cJSON *item = cJSON_CreateObject();

			name_hit_to_json(each, item);
		}
	array_fini(&search.hits);
}

static bool use_index(struct bytes bytes)
{
	SCOPED(name_builder_fini) struct name_builder copy = { .shares_types = true };
	AUTO_BUFFER struct buffer written = { 0 };
	struct name_index index;
	struct error err;

	if (!name_index_init(&index, bytes, &err))
		return false;
	search_for(&index, "a");
	search_for(&index, "Queue");

	AUTO_FREE bool *wanted = calloc((size_t)index.counts.file_count + 1, sizeof *wanted);
	if (!wanted)
		abort();
	wanted[0] = true;
	return name_builder_copy(&copy, &index, wanted, &err) &&
	       name_builder_write(&copy, &written, &err) &&
	       name_index_init(&index, buffer_bytes(&written), &err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	SCOPED(name_builder_fini) struct name_builder builder = { .shares_types = true };
	const struct indexed_file file = { .build_id.size = 1 };
	AUTO_FREE uint8_t *aligned = fuzz_copy(data, size);
	AUTO_BUFFER struct buffer written = { 0 };
	struct error err;

	use_index(BYTES(aligned, size));
	for (int copies = 0; copies < 2; copies++)
		if (!name_builder_add(&builder, &file, BYTES(data, size), &err))
			return 0;
	if (!name_builder_write(&builder, &written, &err) || !use_index(buffer_bytes(&written)))
		abort();
	return 0;
}
