/* DWARF, of which every question about types is asked, and whose names are collected for search. */
#include <stdio.h>

#include "inspector/search/name_builder.h"
#include "inspector/search/name_collector.h"
#include "inspector/types/index.h"
#include "inspector/types/queries.h"
#include "tests/fuzz/bare_dwarf.h"

enum {
	TYPES_ASKED = 3
};

/* The server must accept whatever records a worker makes. */
static void collect_names(struct one_file *file)
{
	SCOPED(name_builder_fini) struct name_builder builder = { 0 };
	AUTO_BUFFER struct buffer records = { 0 };
	struct error err;

	if (names_collect(file->file, &file->catalog, &records, &err) &&
	    !name_builder_add(&builder, &(struct indexed_file){ 0 }, buffer_bytes(&records), &err))
		abort();
}

static void ask_about(struct one_file *file, struct type_id id, struct type_id other)
{
	char text[160];

	snprintf(text, sizeof text, "{\"id\": \"%s\"}", id.text);
	one_file_ask(file, query_type, text, "");
	snprintf(text, sizeof text, "{\"id\": \"%s\", \"q\": \"a.b[1].\"}", id.text);
	one_file_ask(file, query_members, text, "");
	snprintf(text, sizeof text, "{\"id\": \"%s\", \"format\": \"c\"}", id.text);
	one_file_ask(file, query_type, text, "");
	snprintf(text, sizeof text,
		 "{\"from\": \"00\", \"to\": \"00\", \"type\": \"-\", \"from_id\": \"%s\", "
		 "\"to_id\": \"%s\"}",
		 id.text, other.text);
	one_file_ask(file, query_diff, text, "");
}

/* Seeds give their richest types the first names. Each is compared with the one before it. */
static void ask_about_first_types(struct one_file *file, struct type_index *index)
{
	struct type_id previous = { "" };
	struct type_variants variants;
	struct error err;

	for (size_t i = 0; i < TYPES_ASKED && i < index->names.count; i++) {
		if (!type_index_variants(index, &index->names.items[i], false, &variants, &err) ||
		    !variants.count)
			continue;

		struct type_id id = type_id_of(index->dwarf, &variants.items->die);
		ask_about(file, id, *previous.text ? previous : id);
		previous = id;
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static query_handler *const lists[] = { query_dwarf_summary, query_units, query_types,
						query_functions, query_variables };
	SCOPED(one_file_fini) struct one_file file = one_file_of_dwarf(data, size);
	struct type_index *index;
	struct error err;

	if (!file.file)
		return 0;
	collect_names(&file);
	if (!type_index_of(file.file, &file.catalog, &index, &err))
		return 0;
	for (size_t i = 0; i < COUNT_OF(lists); i++)
		one_file_ask(&file, lists[i], "{\"limit\": \"3\", \"inlined\": \"1\"}", "");
	one_file_ask(&file, query_type, "{\"name\": \"Ab\"}", "");
	one_file_ask(&file, query_diff, "{\"from\": \"00\", \"to\": \"00\", \"q\": \"A\"}", "");
	ask_about_first_types(&file, index);
	return 0;
}
