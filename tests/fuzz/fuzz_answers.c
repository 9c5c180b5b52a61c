/* What relinfo does with a server's answer: the input is one, and after a NUL a local one. */
#include "tests/fuzz/fuzz.h"

#include "cli/client/refusal.h"
#include "cli/merge.h"
#include "cli/result_printer.h"
#include "cli/sframe_printer.h"
#include "cli/types/printers.h"

static answer_printer *const printers[] = {
	print_dwarf_summary,
	print_units,
	print_types,
	print_functions,
	print_variables,
	print_layout,
	print_type_diff,
	print_differing_types,
	print_sframe_summary,
	print_sframe_functions,
	print_sframe_uncovered,
	print_result_heading,
	print_result_details,
};

static bool open_nothing(struct catalog *self, const struct build_id *id, enum role role,
			 struct debug_file **out, struct error *err)
{
	return fail(err, ERR_NOT_FOUND, "there are no files");
}

static void print_every_way(const cJSON *answer)
{
	AUTO_BUFFER struct buffer out = { 0 };

	for (size_t i = 0; i < COUNT_OF(printers); i++)
		printers[i](answer, &out);
	for (size_t i = 0; i < out.size; i++)
		if (out.data[i] < ' ' && out.data[i] != '\n')
			abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	SCOPED(reply_fini) struct reply refusal = { 409, "application/problem+json" };
	size_t first = strnlen((const char *)data, size);
	AUTO_JSON cJSON *served = NULL;
	AUTO_JSON cJSON *local = NULL;
	struct error err;

	buffer_append(&refusal.body, data, first);
	refusal_read(&refusal, "server", true, &err);
	if (!json_parse(BYTES(data, first), &served, &err))
		return 0;
	print_every_way(served);
	if (first < size && json_parse(BYTES(data + first + 1, size - first - 1), &local, &err) &&
	    cJSON_IsArray(json_get(served, "results")) && cJSON_IsArray(json_get(local, "results")))
		merge_answers(&(struct catalog){ open_nothing }, &local, &served);
	return 0;
}
