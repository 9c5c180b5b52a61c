/* An ELF file, of which every question about types is asked. */
#include "tests/fuzz/fuzz.h"

#include "inspector/types/queries.h"

enum {
	TYPES_ASKED = 40
};

struct one_file {
	struct catalog catalog;
	struct subject *subject;
};

static bool open_file(struct catalog *self, const struct build_id *id, enum role role,
		      struct subject **out, struct error *err)
{
	*out = ((struct one_file *)self)->subject;
	return true;
}

static bool find_nothing(struct catalog *self, const struct file_filter *filter,
			 struct buffer *identities, struct error *err)
{
	return true;
}

/* `pairs` holds names and values, and ends with NULL. The caller frees the answer. */
static cJSON *ask(struct one_file *file, query_handler *handler, const char *const *pairs)
{
	AUTO_JSON cJSON *parameters = cJSON_CreateObject();
	struct query query = { &file->catalog, &fuzz_workspace, parameters, NO_BYTES,
			       cJSON_CreateObject() };
	struct error err;

	for (; *pairs; pairs += 2)
		cJSON_AddStringToObject(parameters, pairs[0], pairs[1]);
	handler(&query, &err);
	buffer_fini(&query.text);
	return query.answer;
}

#define ASK(file, handler, ...)                                                                    \
	ask(file, handler, (const char *const[]){ "build_id", "00", __VA_ARGS__, NULL })

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static query_handler *const lists[] = { query_dwarf_summary, query_units, query_functions,
						query_variables };
	AUTO(subject_release) struct subject *subject = NULL;
	size_t asked = 0;
	const cJSON *item;
	struct error err;

	if (!subject_new(fuzz_file(data, size).fd, size, &(struct identity){ 0 }, &fuzz_workspace,
			 &subject, &err))
		return 0;

	struct one_file file = { { open_file, find_nothing }, subject };
	for (size_t i = 0; i < COUNT_OF(lists); i++)
		cJSON_Delete(ASK(&file, lists[i], "q", ""));
	cJSON_Delete(ASK(&file, query_type, "name", "everything"));
	cJSON_Delete(ASK(&file, query_diff, "from", "00", "to", "00", "type", "nested"));

	AUTO_JSON cJSON *types = ASK(&file, query_types, "q", "");
	cJSON_ArrayForEach(item, json_get(types, "items")) {
		if (asked++ == TYPES_ASKED)
			break;
		cJSON_Delete(ASK(&file, query_type, "id", json_get_text(item, "id")));
		cJSON_Delete(
			ASK(&file, query_type, "id", json_get_text(item, "id"), "format", "c"));
	}
	return 0;
}
