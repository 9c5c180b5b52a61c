/* What relinfo does with a server's answer: the input is one, and after a NUL a local one. */
#include "tests/fuzz/fuzz.h"

#include "cli/client/refusal.h"
#include "cli/merge.h"
#include "cli/result_printer.h"
#include "cli/sframe_printer.h"
#include "cli/types/printers.h"
#include "inspector/unwind/kernel_step.h"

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

static bool read_own_address(struct memory_reader *self, uint64_t address, void *out, size_t length)
{
	store_uint(out, (unsigned)length, false, address);
	return true;
}

/* Each result stands for the rule of the next frame. */
static void follow_rules(const cJSON *answer, const struct arch *arch)
{
	struct memory_reader memory = { read_own_address };
	SCOPED(walk_fini) struct walk walk = { &arch->frames, { &memory, 8 }, 64 };
	struct registers first = { UINT64_MAX << 32, true, UINT64_MAX << 40 };
	const cJSON *result;

	for (unsigned number = 0; number < 32; number++)
		register_set(&first, number, first.stack_floor);
	walk_start(&walk, &first);
	cJSON_ArrayForEach(result, json_get(answer, "results")) {
		struct kernel_site site = kernel_site_from_json(result);

		if (!walk_is_over(&walk))
			kernel_step(&walk, &site);
	}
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
	follow_rules(served, &arch_x86_64);
	follow_rules(served, &arch_aarch64);
	follow_rules(served, &arch_loongarch);
	if (first < size && json_parse(BYTES(data + first + 1, size - first - 1), &local, &err) &&
	    cJSON_IsArray(json_get(served, "results")) && cJSON_IsArray(json_get(local, "results")))
		merge_answers(&(struct catalog){ open_nothing }, &local, &served);
	return 0;
}
