#include "inspector/unwind/query.h"

#include <inttypes.h>

#include "inspector/addresses/request.h"
#include "inspector/unwind/general_walk.h"
#include "inspector/unwind/kernel_sites.h"
#include "inspector/unwind/kernel_step.h"
#include "inspector/unwind/orc.h"
#include "inspector/unwind/pt_regs.h"
#include "inspector/unwind/sample.h"

static enum address_use use_of(bool interrupted)
{
	return interrupted ? ADDRESS_PC : ADDRESS_RETURN;
}

static const struct debug_file *file_at(const struct address_space *space, uint64_t pc)
{
	struct module_address found;
	struct error ignored;

	return address_space_locate(space, pc, ADDRESS_PC, &found, &ignored)
		       ? found.module->resolver.file
		       : NULL;
}

static const struct debug_file *first_known_file(const struct address_space *space)
{
	for (size_t i = 0; i < space->module_count; i++)
		if (space->modules[i].resolver.file)
			return space->modules[i].resolver.file;
	return NULL;
}

/* That of the file that holds the pc, or else of the first that is known. */
static bool choose_cpu(struct walk *walk, const struct address_space *space, uint64_t pc,
		       struct error *err)
{
	const struct debug_file *file = file_at(space, pc) ?: first_known_file(space);

	if (!space->module_count)
		return fail(err, ERR_BAD_REQUEST,
			    "modules: at least one is needed, to tell the CPU");
	if (!file) {
		*err = space->modules[0].missing;
		return fail_within(err, "none of the modules is known");
	}
	walk->cpu = &arch_find(file->image.machine)->frames;
	walk->stack.word_size = elf_word_size(&file->image);
	walk->stack.big_endian = file->image.big_endian;
	return (walk->cpu->chain && (file->image.is64 || walk->cpu->has_32_bit_form)) ||
	       fail(err, ERR_UNSUPPORTED, "stacks of %u-bit %s cannot be unwound",
		    file->identity.bits, file->identity.arch.text);
}

static bool tells_of_kernel(const struct debug_file *file)
{
	return file &&
	       (file->identity.kind == KIND_KERNEL || elf_find_section(&file->image, ORC_SECTION));
}

/* A profiler may give the kernel among the modules of every stack. */
static bool is_kernel_stack(const struct walk *walk, const struct address_space *space)
{
	const struct debug_file *file = file_at(space, walk->frame.pc);

	if (!pt_regs_are_known(walk->cpu))
		return false;
	if (tells_of_kernel(file))
		return true;
	if (file ? file->identity.kind != KIND_MODULE
		 : walk->frame.pc && !is_kernel_address(walk->frame.stack_floor))
		return false;
	for (size_t i = 0; i < space->module_count; i++)
		if (tells_of_kernel(space->modules[i].resolver.file))
			return true;
	return false;
}

/* A frame's site is looked up as it is described, and before the step that may mark it. */
static bool unwind_kernel(struct walk *walk, const struct address_space *space, cJSON *results,
			  struct error *err)
{
	SCOPED(kernel_sites_fini) struct kernel_sites sites = { space };
	struct kernel_site site;

	for (size_t i = 0; !walk_is_over(walk); i++) {
		cJSON *result = json_append_object(results);

		if (!result)
			return fail_no_memory(err);
		if (!kernel_sites_find(&sites, walk->frame.pc, use_of(walk->frame.interrupted),
				       &site, result, err))
			return false;
		kernel_step(walk, &site);
		unwound_frame_to_json(&walk->trace.frames.items[i], result);
	}
	return true;
}

static bool unwind_other(struct walk *walk, struct address_space *space, cJSON *results,
			 struct error *err)
{
	if (!general_walk_is_possible(walk->cpu))
		return fail(err, ERR_UNSUPPORTED, "of %s, only a kernel's stacks can be unwound",
			    (file_at(space, walk->frame.pc) ?: first_known_file(space))
				    ->identity.arch.text);
	if (!general_walk(walk, space, err))
		return false;
	ARRAY_FOREACH(frame, &walk->trace.frames) {
		cJSON *result = json_append_object(results);
		struct json_writer out = json_writer_into(result);

		if (!address_space_describe(space, frame->pc, use_of(frame->interrupted), &out,
					    err))
			return false;
		unwound_frame_to_json(frame, result);
	}
	return true;
}

bool query_unwind(struct query *query, struct error *err)
{
	AUTO_JSON cJSON *request = NULL;
	SCOPED(sample_memory_fini) struct sample_memory memory = { 0 };
	SCOPED(address_space_fini) struct address_space space = { 0 };
	SCOPED(walk_fini) struct walk walk = { .stack = { &memory.reader } };
	struct registers first;

	if (!request_parse(query->body, SAMPLE_FIELDS, &request, err) ||
	    !sample_read_pc(request, &first.pc, err) ||
	    !sample_read_memory(request, &memory, err) ||
	    !address_space_init(&space, query->catalog, json_get(request, "modules"), err) ||
	    !choose_cpu(&walk, &space, first.pc, err) ||
	    !sample_read_registers(request, walk.cpu, &first, err))
		return false;
	walk.frame_limit = query->workspace->limits.frames;
	walk_start(&walk, &first);

	cJSON *results = cJSON_AddArrayToObject(query->answer, "results");
	if (!(is_kernel_stack(&walk, &space) ? unwind_kernel(&walk, &space, results, err)
					     : unwind_other(&walk, &space, results, err)) ||
	    !array_check(&walk.trace.frames, err)) {
		cJSON_DeleteItemFromObjectCaseSensitive(query->answer, "results");
		return false;
	}
	backtrace_end_to_json(&walk.trace, query->answer);
	return true;
}

static bool check_addresses(const cJSON *request, uint64_t limit, struct error *err)
{
	static const char *const keys[] = { "pcs", "returns" };
	uint64_t count = 0;

	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		const cJSON *list = json_get(request, keys[i]);

		if (list && !cJSON_IsNull(list) && !cJSON_IsArray(list))
			return fail(err, ERR_BAD_REQUEST, "%s: expected an array of strings",
				    keys[i]);
		count += (uint64_t)cJSON_GetArraySize(list);
	}
	return count <= limit ||
	       fail(err, ERR_TOO_LARGE,
		    "pcs and returns: %" PRIu64 " are more than the limit of %" PRIu64
		    " in one batch (--max-addresses)",
		    count, limit);
}

/* Each is printed at once, as a tree of them all would take many times the memory. */
static bool write_rules(struct kernel_sites *sites, const cJSON *list, enum address_use use,
			struct json_writer *out, struct json_stream *stream, struct error *err)
{
	const cJSON *item;
	size_t index = 0;

	cJSON_ArrayForEach(item, list) {
		AUTO_JSON cJSON *result = cJSON_CreateObject();
		struct kernel_site site;
		uint64_t address;

		if (!request_address(item, &address, err))
			return fail_within(err, "%s[%zu]", list->string, index);
		if (!kernel_sites_find(sites, address, use, &site, result, err))
			return false;
		kernel_site_to_json(&site, result);
		json_stream_drain_text(stream, "results", out->text);
		json_write_tree(out, NULL, result);
		index++;
	}
	return true;
}

bool query_unwind_rules(struct query *query, struct error *err)
{
	AUTO_JSON cJSON *request = NULL;
	SCOPED(address_space_fini) struct address_space space = { 0 };
	SCOPED(kernel_sites_fini) struct kernel_sites sites = { &space };
	AUTO_BUFFER struct buffer text = { 0 };
	struct json_writer out = { &text };

	if (!request_parse(query->body, "modules pcs returns", &request, err) ||
	    !check_addresses(request, query->workspace->limits.addresses, err) ||
	    !address_space_init(&space, query->catalog, json_get(request, "modules"), err))
		return false;

	const struct debug_file *file = first_known_file(&space);
	if (file &&
	    (!file->image.is64 || !pt_regs_are_known(&arch_find(file->image.machine)->frames)))
		return fail(err, ERR_UNSUPPORTED, "there are no rules for kernels of %s",
			    file->identity.arch.text);
	json_begin_array(&out, NULL);
	if (!write_rules(&sites, json_get(request, "pcs"), ADDRESS_PC, &out, query->stream, err) ||
	    !write_rules(&sites, json_get(request, "returns"), ADDRESS_RETURN, &out, query->stream,
			 err))
		return false;
	json_end_array(&out);
	json_add_text(query->answer, "arch", file ? file->identity.arch.text : NULL);
	return json_add_written(query->answer, "results", &text, err);
}
