#include "inspector/oops/entry_result.h"

#include <inttypes.h>

enum {
	CANDIDATES_MAX = 16,
	SAME_NAME_MAX = 1024, /* more functions of one name are not looked at */
};

/* How well a function's size agrees with the one in the log. */
enum fit {
	FIT_NONE,
	FIT_POSSIBLE,
	FIT_EXACT,
};

/* The functions of the name in the log that fit it best. */
struct candidates {
	const struct function_symbol *items[CANDIDATES_MAX];
	size_t count; /* may be more than are kept */
	enum fit fit;
};

/*
 * The size that the kernel prints is the distance to its next symbol. After the last function of a
 * module's section that is whatever the loader put there, or the end of the page.
 */
static enum fit fit_of(const struct debug_file *file, const struct function_symbol *function,
		       uint64_t size)
{
	uint64_t alignment = file->image.sections[function->section].alignment;

	if (size == function->span || size == function->size)
		return FIT_EXACT;
	if (!function->ends_section || size < function->span)
		return FIT_NONE;
	return size == align_up(function->span, alignment) ? FIT_EXACT : FIT_POSSIBLE;
}

static struct candidates find_candidates(const struct resolver *resolver, const char *name,
					 uint64_t size)
{
	const struct function_symbol *function = NULL;
	struct candidates best = { 0 };

	for (size_t i = 0; i < SAME_NAME_MAX &&
			   (function = symbol_table_named(resolver->symbols, name, function));
	     i++) {
		enum fit fit = fit_of(resolver->file, function, size);

		if (fit > best.fit)
			best = (struct candidates){ .fit = fit };
		if (fit == best.fit && best.count++ < CANDIDATES_MAX)
			best.items[best.count - 1] = function;
	}
	return best;
}

static enum address_use use_of(const struct log_entry *entry, const struct debug_file *file)
{
	bool calls = entry->mention.role == MENTION_WARNING && file &&
		     arch_find(file->image.machine)->warn_is_call;

	return entry->is_pc && !calls ? ADDRESS_PC : ADDRESS_RETURN;
}

static bool describe_in(struct resolver *resolver, const struct function_symbol *function,
			const struct log_entry *entry, cJSON *result, struct error *err)
{
	uint64_t address = function->address + entry->mention.offset;

	json_add_address(result, "address", file_address_of(resolver->file, address));
	return resolver_describe(resolver, address, use_of(entry, resolver->file), result, err);
}

static uint64_t extent_of(const struct function_symbol *function)
{
	return function->size > function->span ? function->size : function->span;
}

static bool holds_offset(const struct debug_file *file, const struct function_symbol *function,
			 const struct log_entry *entry)
{
	uint64_t offset = entry->mention.offset;

	return !offset ||
	       instruction_address(&file->image, offset, use_of(entry, file)) < extent_of(function);
}

/* Fails, and says why, unless there is one candidate and the offset is in it. */
static bool check_candidates(const struct debug_file *file, const struct log_entry *entry,
			     const char *name, const struct candidates *found, struct error *err)
{
	const struct mention *mention = &entry->mention;

	if (!found->count)
		return fail(err, ERR_NOT_FOUND, "%s has no function %.200s", file->identity.name,
			    name);
	if (found->count > 1)
		return fail(err, ERR_CONFLICT,
			    "%.200s is ambiguous: %s has %zu functions of that name, %s 0x%" PRIx64,
			    name, file->identity.name, found->count,
			    found->fit ? "each of which fits the size" : "none of size",
			    mention->size);
	if (!holds_offset(file, found->items[0], entry))
		return fail(err, ERR_NOT_FOUND,
			    "%.200s has only 0x%" PRIx64 " bytes in this %s: is it another build?",
			    name, extent_of(found->items[0]), file->identity.name);
	return true;
}

static bool describe_failure(const struct build_id *id, const struct error *cause, cJSON *result,
			     struct error *err)
{
	cJSON_AddNullToObject(result, "address");
	json_add_build_id(result, "build_id", id);
	return result_set_error(result, cause, err);
}

static bool describe_entry(struct kernel_file *known, const struct log_entry *entry, cJSON *result,
			   struct error *err)
{
	const struct mention *mention = &entry->mention;
	struct resolver *resolver = &known->resolver;
	const struct debug_file *file = resolver->file;
	AUTO_FREE char *printed = strndup(mention->function.start, mention->function.length);
	struct error cause;

	if (!printed)
		return fail_no_memory(err);
	if (!file)
		return describe_failure(&mention->module_id, &known->missing, result, err);
	if (known->assumed)
		result_warn(result, "no release ties the log to this %s; it is the only one known",
			    file->identity.name);
	if (!resolver_prepare(resolver, &cause))
		return describe_failure(&file->identity.build_id, &cause, result, err);

	/* A leading dot is part of some labels, but 64-bit PowerPC ELFv1 adds one to any name. */
	const char *name = printed;
	if (!symbol_table_named(resolver->symbols, name, NULL))
		name += strspn(name, ".");

	struct candidates found = find_candidates(resolver, name, mention->size);
	if (check_candidates(file, entry, name, &found, &cause)) {
		if (found.fit == FIT_NONE)
			result_warn(result,
				    "%.200s has 0x%" PRIx64 " bytes in this %s, not 0x%" PRIx64
				    ": is it another build?",
				    name, found.items[0]->span, file->identity.name, mention->size);
		return describe_in(resolver, found.items[0], entry, result, err);
	}

	cJSON *list = found.count > 1 ? cJSON_AddArrayToObject(result, "candidates") : NULL;
	for (size_t i = 0; list && i < found.count && i < CANDIDATES_MAX; i++)
		if (holds_offset(file, found.items[i], entry) &&
		    !describe_in(resolver, found.items[i], entry, json_append_object(list), err))
			return false;
	return describe_failure(&file->identity.build_id, &cause, result, err);
}

bool entry_result_fill(struct kernel_files *files, const struct log_entry *entry, cJSON *result,
		       struct error *err)
{
	AUTO_FREE char *text = strndup(entry->text.start, entry->text.length);
	struct kernel_file *file;

	if (!text)
		return fail_no_memory(err);
	if (!kernel_files_find(files, entry, &file, err))
		return false;
	json_add_text(result, "text", text);
	json_add_uint(result, "log_line", entry->line);
	cJSON_AddBoolToObject(result, "return_address",
			      use_of(entry, file->resolver.file) == ADDRESS_RETURN);
	cJSON_AddBoolToObject(result, "reliable", entry->mention.reliable);
	return describe_entry(file, entry, result, err);
}
