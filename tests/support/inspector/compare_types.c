/*
 * compare_types STEP FILE [OTHER]
 *
 * Makes the type index of FILE, and asks it and FILE's DWARF the same questions: each list, every
 * STEPth name, and every (STEP * STEP)th id. OTHER is what FILE is diffed with, and stands for its
 * kernel. Prints "same: ..." or "no index"; a difference fails.
 */
#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"
#include "inspector/search/name_builder.h"
#include "inspector/search/name_collector.h"
#include "inspector/types/definitions.h"
#include "inspector/types/queries.h"
#include "inspector/types/spell.h"
#include "inspector/types/writer/index_writer.h"
#include "tests/fuzz/both_ways.h"
#include "tests/support/inspector/given_files.h"

struct comparer {
	struct given_files files; /* its catalog keeps no indexes, but for a moment */
	struct debug_file *indexes[FILES_MAX];
	struct build_id_text ids[2];
	uint64_t step, names_met, ids_met;
	uint64_t questions, from_dwarf;
	size_t size;
	bool in_blocks;
	struct error err;
};

static bool open_index(struct catalog *self, const struct build_id *id, enum index_kind kind,
		       struct debug_file **out)
{
	struct comparer *comparer = (struct comparer *)self;

	for (size_t i = 0; i < comparer->files.count; i++)
		if ((*out = comparer->indexes[i]) && build_id_equal(id, &(*out)->identity.build_id))
			return true;
	return false;
}

static bool open_counted(struct catalog *self, const struct build_id *id, enum role role,
			 struct debug_file **out, struct error *err)
{
	((struct comparer *)self)->from_dwarf++;
	return open_given(self, id, role, out, err);
}

static bool find_other(struct catalog *self, const struct file_filter *filter,
		       struct identity_array *identities, struct error *err)
{
	const struct given_files *files = (struct given_files *)self;

	return files->count < 2 || array_add(identities, err, files->items[1]->identity);
}

static void answer(struct comparer *comparer, query_handler *handler, const cJSON *parameters,
		   struct buffer *out)
{
	AUTO_JSON cJSON *json = cJSON_CreateObject();
	struct query query = { &comparer->files.catalog, comparer->files.items[0]->workspace,
			       parameters, .answer = json };
	struct error err;

	if (!handler(&query, &err))
		buffer_printf(out, "error %d: %s\n", err.kind, err.message);
	else
		buffer_append_text(out, buffer_text(&query.text));
	buffer_fini(&query.text);
	if (!json_print(json, out, &err))
		abort();
}

static bool check_same(struct comparer *comparer, const char *what, const struct buffer *real,
		       const struct buffer *indexed)
{
	size_t at = 0;

	while (at < real->size && at < indexed->size && real->data[at] == indexed->data[at])
		at++;
	if (at == real->size && at == indexed->size)
		return true;
	at -= at < 100 ? at : 100;
	return fail(&comparer->err, ERR_CONFLICT,
		    "%.300s: the DWARF has\n%.300s\nbut the index\n%.300s", what,
		    buffer_text(real) + at, buffer_text(indexed) + at);
}

/* Takes names and values, and then NULL. A value may be NULL too. */
static bool ask(struct comparer *comparer, query_handler *handler, ...)
{
	AUTO_JSON cJSON *parameters = cJSON_CreateObject();
	struct catalog *catalog = &comparer->files.catalog;
	AUTO_BUFFER struct buffer indexed = { 0 };
	AUTO_BUFFER struct buffer real = { 0 };
	va_list pairs;

	json_add_text(parameters, "build_id", comparer->ids[0].text);
	json_add_text(parameters, "from", comparer->ids[0].text);
	json_add_text(parameters, "to", comparer->ids[1].text);
	va_start(pairs, handler);
	for (const char *name; (name = va_arg(pairs, const char *));)
		json_add_text(parameters, name, va_arg(pairs, const char *));
	va_end(pairs);

	answer(comparer, handler, parameters, &real);
	*catalog = (struct catalog){ open_counted, find_other, open_no_split, open_index };
	answer(comparer, handler, parameters, &indexed);
	*catalog = (struct catalog){ open_given, find_other, open_no_split };
	comparer->questions++;

	AUTO_FREE char *question = cJSON_PrintUnformatted(parameters);
	if (comparer->indexes[0]->is_rejected)
		return fail(&comparer->err, ERR_CONFLICT, "%.300s: the index is damaged", question);
	return check_same(comparer, question, &real, &indexed);
}

static bool compare_lists(struct comparer *comparer)
{
	static query_handler *const lists[] = { query_units, query_types, query_functions,
						query_variables, query_diff };

	for (size_t i = 0; i < COUNT_OF(lists); i++)
		if (!ask(comparer, lists[i], "limit", "100000", NULL) ||
		    !ask(comparer, lists[i], "limit", "2", "cursor", "1", "q", "E", NULL))
			return false;
	return ask(comparer, query_dwarf_summary, NULL) &&
	       ask(comparer, query_functions, "inlined", "1", "limit", "100000", NULL) &&
	       ask(comparer, query_functions, "inlined", "1", "limit", "3", "cursor", "4", NULL) &&
	       ask(comparer, query_types, "kind", "enum", NULL) &&
	       ask(comparer, query_type, "name", "sruct", NULL) &&
	       ask(comparer, query_type, "name", "e", "kind", "union", NULL) &&
	       ask(comparer, query_type, "id", "0", NULL) &&
	       ask(comparer, query_type, "id", "s20", NULL) &&
	       ask(comparer, query_type, "id", "fffffffff", NULL);
}

static bool compare_name(struct comparer *comparer, const struct type_name *name)
{
	const char *kind = type_kind_name(name->kind);

	return comparer->names_met++ % comparer->step ||
	       (ask(comparer, query_type, "name", name->text, NULL) &&
		ask(comparer, query_type, "name", name->text, "kind", kind, NULL) &&
		ask(comparer, query_type, "name", name->text, "kind", kind, "format", "c", NULL) &&
		ask(comparer, query_members, "name", name->text, "q", "e", NULL) &&
		ask(comparer, query_members, "name", name->text, "q", "next->", NULL) &&
		ask(comparer, query_members, "name", name->text, "offset", "9", NULL) &&
		ask(comparer, query_diff, "type", name->text, NULL));
}

/* Goes through all DIEs, so it also finds those that the writer has missed. */
static bool compare_ids(struct comparer *comparer, Dwarf *dwarf, Dwarf_Die *parent)
{
	struct children each = children_of(parent);

	while (children_next(&each)) {
		struct type_id id = { "" };

		if (type_kind_of_tag(each.tag) != TYPE_NONE &&
		    comparer->ids_met++ % (comparer->step * comparer->step) == 0)
			id = type_id_of(dwarf, &each.die);
		if (*id.text && (!ask(comparer, query_type, "id", id.text, NULL) ||
				 !ask(comparer, query_type, "id", id.text, "format", "c", NULL)))
			return false;
		if (!compare_ids(comparer, dwarf, &each.die))
			return false;
	}
	return true;
}

static bool write_search_index(struct comparer *comparer, bool from_packing, struct buffer *out)
{
	SCOPED(name_builder_fini) struct name_builder builder = { 0 };
	struct catalog *catalog = &comparer->files.catalog;
	struct debug_file *file = comparer->files.items[0];
	AUTO_BUFFER struct buffer records = { 0 };
	struct error *err = &comparer->err;

	return (from_packing ? names_collect(file, catalog, &records, err)
			     : names_collect_from(file, catalog, NULL, &records, err)) &&
	       name_builder_add(&builder, &(struct indexed_file){ 0 }, buffer_bytes(&records),
				err) &&
	       name_builder_write(&builder, out, err);
}

static bool compare_search(struct comparer *comparer)
{
	AUTO_BUFFER struct buffer indexed = { 0 };
	AUTO_BUFFER struct buffer real = { 0 };

	return write_search_index(comparer, false, &real) &&
	       write_search_index(comparer, true, &indexed) &&
	       check_same(comparer, "search", &real, &indexed);
}

/* No route lists them all, so they are printed for the test to check. */
static bool print_inline_functions(struct comparer *comparer)
{
	struct definition_list list;
	struct type_index *index;
	struct error *err = &comparer->err;

	if (!type_index_of(comparer->indexes[0], NULL, &index, err) ||
	    !definition_list_of(index, NULL, DEFINITION_INLINE_FUNCTION, &list, err))
		return false;
	for (size_t i = 0; i < list.count; i += comparer->step) {
		AUTO_BUFFER struct buffer text = { 0 };
		struct definition function;

		if (!definition_list_get(&list, i, &function, err) ||
		    !spell(&(struct speller){ index }, function.die, function.name, &text, err))
			return false;
		printf("inline: %s\n", buffer_text(&text));
	}
	return true;
}

static bool compare(struct comparer *comparer)
{
	struct type_index *index;

	if (!type_index_of(comparer->files.items[0], &comparer->files.catalog, &index,
			   &comparer->err) ||
	    !compare_lists(comparer) || !compare_search(comparer))
		return false;
	ARRAY_FOREACH(name, &index->names)
		if (!compare_name(comparer, name))
			return false;
	ARRAY_FOREACH(unit, &index->units)
		if (!compare_ids(comparer, index->dwarf, &unit->root))
			return false;
	printf("same: %" PRIu64 " answers, %" PRIu64 " of them from DWARF; %zu bytes%s\n",
	       comparer->questions, comparer->from_dwarf, comparer->size,
	       comparer->in_blocks ? " in blocks" : "");
	return print_inline_functions(comparer);
}

static bool make_index(struct comparer *comparer, size_t position)
{
	struct debug_file *file = comparer->files.items[position];
	AUTO_BUFFER struct buffer payload = { 0 };

	/* An object has none. */
	if (!file->identity.build_id.size)
		file->identity.build_id =
			(struct build_id){ .data = { (uint8_t)position }, .size = 1 };
	comparer->ids[position] = comparer->ids[1] = build_id_format(&file->identity.build_id);
	if (!type_index_write(file, &comparer->files.catalog, &payload, &comparer->err))
		return comparer->err.kind == ERR_BAD_INPUT;
	if (!position && payload.size) {
		comparer->size = payload.size;
		comparer->in_blocks = !payload.data[1];
	}
	return !payload.size || index_open(file, buffer_bytes(&payload),
					   &comparer->indexes[position], &comparer->err);
}

static void comparer_fini(struct comparer *comparer)
{
	for (size_t i = 0; i < comparer->files.count; i++)
		debug_file_release(comparer->indexes[i]);
	given_files_fini(&comparer->files);
}

int main(int argc, char **argv)
{
	SCOPED(comparer_fini)
	struct comparer comparer = { { { open_given, find_other, open_no_split } } };
	bool done = true;

	if (argc < 3 || argc > 4 || !text_parse_decimal(argv[1], &comparer.step) ||
	    !comparer.step) {
		fputs("usage: compare_types STEP FILE [OTHER]\n", stderr);
		return 2;
	}
	json_setup();
	for (int i = 2; done && i < argc; i++)
		done = add_file(&comparer.files, argv[i], &comparer.err);
	for (size_t i = 0; done && i < comparer.files.count; i++)
		done = make_index(&comparer, i);
	if (done && !comparer.indexes[0])
		puts("no index");
	else if (!done || !compare(&comparer))
		return fprintf(stderr, "%s\n", comparer.err.message), 1;
	return 0;
}
