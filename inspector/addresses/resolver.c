#include "inspector/addresses/resolver.h"

#include "base/text.h"

bool result_write_error(struct json_writer *out, const struct error *cause, struct error *err)
{
	if (cause->kind == ERR_NO_MEMORY)
		return fail_no_memory(err);
	json_write_text(out, "error", cause->message);
	return true;
}

bool result_set_error(cJSON *result, const struct error *cause, struct error *err)
{
	struct json_writer out = json_writer_into(result);

	return result_write_error(&out, cause, err);
}

static void open_tables(struct resolver *resolver)
{
	struct debug_file *file = resolver->file;
	struct error *problem = &resolver->problem;

	if (!symbol_table_of(file, resolver->catalog, &resolver->symbols, problem))
		resolver->symbols = NULL;
	else if (debug_file_is_index(file) && !frame_table_of(file, &resolver->frames, problem))
		resolver->frames = NULL;
	resolver->build_id = build_id_format(&file->identity.build_id);
	resolver->prepared = true;
}

bool resolver_prepare(struct resolver *resolver, struct error *err)
{
	if (!resolver->prepared)
		open_tables(resolver);
	return (resolver->symbols && resolver->problem.kind != ERR_NO_MEMORY) ||
	       fail_with(err, &resolver->problem);
}

static void write_position(struct json_writer *out, const char *key, uint32_t position)
{
	if (position)
		json_write_uint(out, key, position);
	else
		json_write_null(out, key);
}

static void write_frame(struct resolver *resolver, struct json_writer *out,
			const struct source_frame *source, bool inlined)
{
	json_begin_object(out, NULL);
	json_write_text(out, "function", source->function);
	if (source->linkage_name && !text_equal(source->linkage_name, source->function ?: ""))
		json_write_text(out, "linkage_name", source->linkage_name);
	demangler_write(&resolver->demangler, out, "demangled",
			source->linkage_name ?: source->function);
	json_write_text(out, "file", source->file);
	write_position(out, "line", source->line);
	write_position(out, "column", source->column);
	json_write_bool(out, "inlined", inlined);
	json_end_object(out);
}

/* Any of the three may be NULL. In a tree they join the warning that it has. */
static void write_warnings(struct json_writer *out, const char *of_symbols, const char *of_dwarf,
			   const char *of_split)
{
	if (!of_symbols && !of_dwarf && !of_split)
		return;

	AUTO_JSON cJSON *own = out->text ? cJSON_CreateObject() : NULL;
	cJSON *result = out->text ? own : out->open[out->depth];
	if (of_symbols)
		result_warn(result, "%s", of_symbols);
	if (of_dwarf)
		result_warn(result, "%s", of_dwarf);
	if (of_split)
		result_warn(result, "without split DWARF, inlined functions are unknown: %s",
			    of_split);
	if (out->text)
		json_write_text(out, "warning", json_get_text(own, "warning"));
}

static bool find_frames(struct resolver *resolver, uint64_t pc, struct source_frames *found,
			struct error *err)
{
	if (resolver->frames)
		return frame_table_find(resolver->frames, pc, found, err);
	if (!resolver->has_tried_source && !debug_file_is_index(resolver->file)) {
		resolver->has_tried_source = true;
		if (!source_map_of(resolver->file, resolver->catalog, &resolver->source,
				   &resolver->problem))
			resolver->source = NULL;
	}
	if (resolver->source)
		return source_map_find(resolver->source, pc, found, err);
	found->count = 0;
	found->split_problem = NULL;
	return fail_with(err, &resolver->problem);
}

static bool write_frames(struct resolver *resolver, uint64_t pc, const struct elf_section *section,
			 const struct function_symbol *symbol, struct json_writer *out,
			 struct error *err)
{
	struct source_frames found;
	struct error cause;
	bool is_sound = find_frames(resolver, pc, &found, &cause);

	if (!is_sound && cause.kind == ERR_NO_MEMORY)
		return fail_no_memory(err);
	write_warnings(out, symbol_table_problem(resolver->symbols),
		       is_sound ? NULL : cause.message,
		       found.count || symbol ? found.split_problem : NULL);
	if (!found.count && !symbol) {
		error_set(&cause, ERR_NOT_FOUND, "%s has no %s at that address%s%s",
			  resolver->file->identity.name,
			  section && section->flags & SHF_EXECINSTR ? "function or line" : "code",
			  section ? ", in " : "", section ? section->name : "");
		return result_write_error(out, &cause, err);
	}
	if (!found.count)
		found.items[found.count++] = (struct source_frame){ 0 };

	/* The line may be of a function that was inlined, and so must not go with the symbol. */
	bool may_be_inlined = found.split_problem && found.items[found.count - 1].file;
	if (symbol && !may_be_inlined && !*(found.items[found.count - 1].function ?: ""))
		found.items[found.count - 1].function = symbol->name;

	json_begin_array(out, "frames");
	for (size_t i = 0; i < found.count; i++)
		write_frame(resolver, out, &found.items[i], i + 1 < found.count);
	json_end_array(out);
	return true;
}

bool resolver_write(struct resolver *resolver, uint64_t address, enum address_use use,
		    struct json_writer *out, struct error *err)
{
	const struct debug_file *file = resolver->file;
	uint64_t pc = instruction_address(&file->image, address, use);
	struct error cause;
	bool is_prepared = resolver_prepare(resolver, &cause);

	json_write_text(out, "build_id", resolver->build_id.text);
	json_write_string(out, "module", file->identity.name);
	json_write_address(out, "file_address", file_address_of(file, address));
	if (!is_prepared)
		return result_write_error(out, &cause, err);

	const struct elf_section *section = symbol_table_section(resolver->symbols, pc);
	const struct function_symbol *symbol = symbol_table_find(resolver->symbols, pc);
	if (section) {
		json_write_string(out, "section", section->name);
		json_write_uint(out, "section_offset", address - section->address);
	}
	if (symbol) {
		json_write_text(out, "symbol", symbol->name);
		demangler_write(&resolver->demangler, out, "demangled_symbol", symbol->name);
		json_write_uint(out, "symbol_offset", address - symbol->address);
	}
	return write_frames(resolver, pc, section, symbol, out, err);
}

bool resolver_describe(struct resolver *resolver, uint64_t address, enum address_use use,
		       cJSON *result, struct error *err)
{
	struct json_writer out = json_writer_into(result);

	return resolver_write(resolver, address, use, &out, err);
}
