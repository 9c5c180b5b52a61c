#include "inspector/addresses/function_match.h"

#include <inttypes.h>

#include "base/text.h"

enum {
	SAME_NAME_MAX = 1024, /* more functions of one name are not looked at */
	SKIPPED_MAX = 4096,   /* nor are more symbols between two that the kernel has */
};

static const struct function_symbol *starting_at(const struct resolver *resolver, uint64_t address)
{
	const struct function_symbol *found = symbol_table_find(resolver->symbols, address);

	return found && found->address == address ? found : NULL;
}

static bool is_global(const struct function_symbol *function)
{
	return function->binding != STB_LOCAL;
}

/* Linux's scripts/kallsyms.c leaves out what linkers add for distant calls. */
static bool is_linker_stub(const char *name)
{
	return text_ends_with(name, "_veneer") || text_ends_with(name, "_from_arm") ||
	       text_ends_with(name, "_from_thumb") || strstr(name, "Thunk_") ||
	       strstr(name, ".long_branch.") || strstr(name, ".plt_branch.");
}

/* For a size that reaches past the next symbol, which the kernel then cannot have had. */
static enum size_fit fit_across_symbols(const struct resolver *resolver,
					const struct function_symbol *function, uint64_t size)
{
	bool is_module = resolver->file->image.type == ET_REL;
	const struct function_symbol *last = function;

	if (is_module && !is_global(function))
		return FIT_NONE;
	for (size_t i = 0; i < SKIPPED_MAX && !last->ends_section; i++) {
		uint64_t reach = last->address + last->span - function->address;
		const struct function_symbol *next =
			starting_at(resolver, function->address + reach);

		if (!next || reach > size)
			return FIT_NONE;
		if (reach == size)
			return !is_module        ? FIT_EXACT
			       : is_global(next) ? FIT_STRIPPED
						 : FIT_IF_STRIPPED;
		if (is_module ? is_global(next) : !is_linker_stub(next->name))
			return FIT_NONE;
		last = next;
	}
	if (!last->ends_section || size < last->address + last->span - function->address)
		return FIT_NONE;
	return is_module ? FIT_IF_STRIPPED : FIT_POSSIBLE;
}

/*
 * The size that the kernel prints is the distance to its next symbol, which may be one of data.
 * After the last function of a module's section it is whatever the loader put there, or the end of
 * the page.
 */
static enum size_fit fit_of(const struct resolver *resolver, const struct function_symbol *function,
			    uint64_t size)
{
	const struct elf_image *image = &resolver->file->image;
	uint64_t alignment = image->sections[function->section].alignment;

	if (!size || size == function->span || size == function->size)
		return FIT_EXACT;
	/* The kernel's table may have the Thumb bit at one end only. */
	if (arch_find(image->machine)->has_mode_bit && size % 2 && size - function->span + 1 <= 2)
		return FIT_EXACT;
	if (size < function->span)
		return size > function->size ? FIT_POSSIBLE : FIT_NONE;
	if (!function->ends_section)
		return fit_across_symbols(resolver, function, size);
	return size == align_up(function->span, alignment) ? FIT_EXACT : FIT_POSSIBLE;
}

static uint64_t extent_of(const struct function_symbol *function)
{
	return function->size > function->span ? function->size : function->span;
}

/* Whether it is the padding or type hash before a function, as __pfx_read is for read. */
static bool is_prefix(const struct resolver *resolver, const struct function_symbol *symbol)
{
	const char *name = symbol_prefixed_function(symbol->name);
	const struct function_symbol *function = NULL;

	for (size_t i = 0; name && i < SAME_NAME_MAX &&
			   (function = symbol_table_named(resolver->symbols, name, function));
	     i++)
		if (function->address == symbol->address + symbol->span)
			return true;
	return false;
}

/* What was loaded `offset` bytes after a function, which in a module may be another section. */
static bool address_after(const struct resolver *resolver, const struct function_symbol *function,
			  uint64_t offset, uint64_t *address)
{
	const struct elf_image *image = &resolver->file->image;
	const struct elf_section *section = &image->sections[function->section];

	*address = function->address + offset;
	return image->type != ET_REL || *address - section->address < section->size ||
	       module_text_from(symbol_table_module_text(resolver->symbols), section,
				*address - section->address, address);
}

/*
 * A kernel names a word of the stack by the byte before it, so a pointer to a function shows as
 * the very end of the one before. A call that never returns leaves such an address too, unless
 * padding follows it; but pointers are far more common.
 */
static bool find_pointer_target(const struct resolver *resolver,
				const struct function_symbol *function,
				const struct printed_symbol *printed, uint64_t *address)
{
	bool is_padded = function->size && printed->offset > function->size;

	if (printed->offset != printed->size || !(printed->is_guess || is_padded) ||
	    !address_after(resolver, function, printed->offset, address))
		return false;

	const struct function_symbol *target = starting_at(resolver, *address);
	return target && !is_prefix(resolver, target);
}

/* In a module without local symbols, the offset may lead into any function before the next global.
 */
static bool locate_if_stripped(const struct resolver *resolver,
			       const struct function_symbol *function,
			       const struct printed_symbol *printed, struct code_location *location)
{
	bool is_return = printed->use == ADDRESS_RETURN;

	if (resolver->file->image.type != ET_REL || !is_global(function) ||
	    printed->offset > printed->size ||
	    !address_after(resolver, function, printed->offset - is_return, &location->address))
		return false;
	location->address += is_return;

	/* With no symbol there, the kernel could not show that this is the start of a function. */
	if (printed->is_guess) {
		const struct function_symbol *target = starting_at(resolver, location->address);

		if (target && !is_prefix(resolver, target))
			location->use = ADDRESS_PC;
	}
	return true;
}

static bool locate(const struct resolver *resolver, const struct function_symbol *function,
		   const struct printed_symbol *printed, enum size_fit *fit,
		   struct code_location *location)
{
	uint64_t offset = printed->offset, target;
	uint64_t instruction = instruction_address(&resolver->file->image, offset, printed->use);

	*location = (struct code_location){ function->address + offset,
					    offset ? printed->use : ADDRESS_PC };
	if (offset <= function->span && is_prefix(resolver, function)) {
		location->use = ADDRESS_PC;
		location->padding = function->span - offset;
		return true;
	}
	if (!offset)
		return true;
	if (*fit && find_pointer_target(resolver, function, printed, &target)) {
		*location = (struct code_location){ target, ADDRESS_PC };
		return true;
	}

	bool is_inside = instruction < extent_of(function);
	if (*fit == FIT_STRIPPED || *fit == FIT_IF_STRIPPED)
		return locate_if_stripped(resolver, function, printed, location);
	if (is_inside || !*fit || offset == printed->size ||
	    !locate_if_stripped(resolver, function, printed, location))
		return is_inside;
	*fit = FIT_IF_STRIPPED;
	return true;
}

static void collect(const struct resolver *resolver, const char *name,
		    const struct printed_symbol *printed, struct function_match *match)
{
	const struct function_symbol *function = NULL;
	enum size_fit best = FIT_NONE;

	*match = (struct function_match){ 0 };
	for (size_t i = 0; i < SAME_NAME_MAX &&
			   (function = symbol_table_named(resolver->symbols, name, function));
	     i++) {
		enum size_fit fit = fit_of(resolver, function, printed->size);

		if (fit < best)
			continue;
		if (fit > best || !match->function)
			*match = (struct function_match){ .function = function };
		match->fit = best = fit;
		match->function_count++;
		if (match->count < CANDIDATES_MAX)
			match->count += locate(resolver, function, printed, &match->fit,
					       &match->locations[match->count]);
	}
}

bool function_match_find(const struct resolver *resolver, const struct printed_symbol *printed,
			 struct function_match *match, struct error *err)
{
	const char *name = printed->name, *file = resolver->file->identity.name;

	/* A leading dot is part of some labels, but 64-bit PowerPC ELFv1 adds one to any name. */
	if (!symbol_table_named(resolver->symbols, name, NULL))
		name += strspn(name, ".");
	collect(resolver, name, printed, match);
	if (!match->function)
		return fail(err, ERR_NOT_FOUND, "%s has no function %.200s", file, name);
	if (match->function_count > 1 && !printed->size)
		return fail(err, ERR_CONFLICT,
			    "%.200s is ambiguous: %s has %zu functions of that name; add /SIZE",
			    name, file, match->function_count);
	if (match->function_count > 1)
		return fail(err, ERR_CONFLICT,
			    "%.200s is ambiguous: %s has %zu functions of that name, %s 0x%" PRIx64,
			    name, file, match->function_count,
			    match->fit ? "each of which fits the size" : "none of size",
			    printed->size);
	if (!match->count && match->fit && printed->offset == printed->size)
		return fail(err, ERR_NOT_FOUND, "no function of %s starts where %.200s ends", file,
			    name);
	return match->count ||
	       fail(err, ERR_NOT_FOUND,
		    "%.200s has only 0x%" PRIx64 " bytes in this %s: is it another build?", name,
		    extent_of(match->function), file);
}

bool function_match_doubt(const struct resolver *resolver, const struct printed_symbol *printed,
			  const struct function_match *match, struct error *doubt)
{
	if (!match->function || match->fit > FIT_IF_STRIPPED)
		return false;
	error_set(doubt, ERR_CONFLICT,
		  "%.200s has 0x%" PRIx64 " bytes in this %s, not 0x%" PRIx64 ": %s", printed->name,
		  match->function->span, resolver->file->identity.name, printed->size,
		  match->fit ? "the loaded module lacked its local symbols, or is another build"
			     : "is it another build?");
	return true;
}

bool code_location_describe(struct resolver *resolver, const struct code_location *location,
			    cJSON *result, struct error *err)
{
	return resolver_describe(resolver, location->address + location->padding, location->use,
				 result, err);
}
