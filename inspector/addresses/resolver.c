#include "inspector/addresses/resolver.h"

#include "base/text.h"

bool result_set_error(cJSON *result, const struct error *cause, struct error *err)
{
	if (cause->kind == ERR_NO_MEMORY)
		return fail_no_memory(err);
	json_add_text(result, "error", cause->message);
	return true;
}

static void open_tables(struct resolver *resolver)
{
	struct debug_file *file = resolver->file;

	if (!symbol_table_of(file, resolver->catalog, &resolver->symbols, &resolver->problem))
		resolver->symbols = NULL;
	else if (!source_map_of(file, resolver->catalog, &resolver->source, &resolver->problem))
		resolver->source = NULL;
	resolver->prepared = true;
}

bool resolver_prepare(struct resolver *resolver, struct error *err)
{
	if (!resolver->prepared)
		open_tables(resolver);
	if (resolver->symbols && resolver->problem.kind != ERR_NO_MEMORY)
		return true;
	*err = resolver->problem;
	return false;
}

static void add_position(cJSON *frame, const char *key, uint32_t position)
{
	if (position)
		json_add_uint(frame, key, position);
	else
		cJSON_AddNullToObject(frame, key);
}

static void add_frame(struct resolver *resolver, cJSON *frames, const struct source_frame *source,
		      bool inlined)
{
	cJSON *frame = json_append_object(frames);

	json_add_text(frame, "function", source->function);
	if (source->linkage_name && !text_equal(source->linkage_name, source->function))
		json_add_text(frame, "linkage_name", source->linkage_name);
	demangler_add(&resolver->demangler, frame, "demangled",
		      source->linkage_name ?: source->function);
	json_add_text(frame, "file", source->file);
	add_position(frame, "line", source->line);
	add_position(frame, "column", source->column);
	cJSON_AddBoolToObject(frame, "inlined", inlined);
}

static bool add_frames(struct resolver *resolver, uint64_t pc, const struct elf_section *section,
		       const struct function_symbol *symbol, cJSON *result, struct error *err)
{
	const struct error *problem = resolver->source ? NULL : &resolver->problem;
	struct source_frames found;
	struct error cause;

	found.count = 0;
	found.split_problem = NULL;
	if (resolver->source && !source_map_find(resolver->source, pc, &found, &cause))
		problem = &cause;
	if (problem && problem->kind == ERR_NO_MEMORY)
		return fail_no_memory(err);
	if (problem)
		result_warn(result, "%s", problem->message);
	if (!found.count && !symbol) {
		error_set(&cause, ERR_NOT_FOUND, "%s has no %s at that address%s%s",
			  resolver->file->identity.name,
			  section && section->flags & SHF_EXECINSTR ? "function or line" : "code",
			  section ? ", in " : "", section ? section->name : "");
		return result_set_error(result, &cause, err);
	}
	if (found.split_problem)
		result_warn(result, "without split DWARF, inlined functions are unknown: %s",
			    found.split_problem);
	if (!found.count)
		found.items[found.count++] = (struct source_frame){ 0 };

	/* The line may be one of a function that was inlined, and so must not go with the symbol.
	 */
	bool may_be_inlined = found.split_problem && found.items[found.count - 1].file;
	if (symbol && !may_be_inlined && !*(found.items[found.count - 1].function ?: ""))
		found.items[found.count - 1].function = symbol->name;

	cJSON *frames = cJSON_AddArrayToObject(result, "frames");
	for (size_t i = 0; i < found.count; i++)
		add_frame(resolver, frames, &found.items[i], i + 1 < found.count);
	return true;
}

bool resolver_describe(struct resolver *resolver, uint64_t address, enum address_use use,
		       cJSON *result, struct error *err)
{
	const struct debug_file *file = resolver->file;
	uint64_t pc = instruction_address(&file->image, address, use);
	struct error cause;

	json_add_build_id(result, "build_id", &file->identity.build_id);
	cJSON_AddStringToObject(result, "module", file->identity.name);
	json_add_address(result, "file_address", file_address_of(file, address));
	if (!resolver_prepare(resolver, &cause))
		return result_set_error(result, &cause, err);

	const struct elf_section *section = symbol_table_section(resolver->symbols, pc);
	const struct function_symbol *symbol = symbol_table_find(resolver->symbols, pc);
	if (section) {
		cJSON_AddStringToObject(result, "section", section->name);
		json_add_uint(result, "section_offset", address - section->address);
	}
	if (symbol) {
		json_add_text(result, "symbol", symbol->name);
		demangler_add(&resolver->demangler, result, "demangled_symbol", symbol->name);
		json_add_uint(result, "symbol_offset", address - symbol->address);
	}
	if (symbol_table_problem(resolver->symbols))
		result_warn(result, "%s", symbol_table_problem(resolver->symbols));
	return add_frames(resolver, pc, section, symbol, result, err);
}
