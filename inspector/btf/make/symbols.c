#include "inspector/btf/make/symbols.h"

#include "base/text.h"
#include "elf/symbols.h"
#include "inspector/dwarf/location.h"

/* How surely a DIE describes the function whose symbol has its name. */
enum fit {
	FIT_NAME, /* gcc leaves only this of a function that is identical to another */
	FIT_CODE, /* it may be a clone, or a weak function that gave way */
	FIT_ADDRESS,
	FIT_BITS = 2,
};

void btf_symbols_fini(struct btf_symbols *symbols)
{
	array_fini(&symbols->variables);
	array_fini(&symbols->replaced);
	key_map_fini(&symbols->functions);
	key_map_fini(&symbols->entries);
	key_map_fini(&symbols->variable_names);
}

static int by_offset(const void *left, const void *right)
{
	const struct per_cpu_variable *a = left, *b = right;

	return COMPARE(a->offset, b->offset);
}

static int by_offset_and_name(const void *left, const void *right)
{
	const struct per_cpu_variable *a = left, *b = right;

	return by_offset(a, b) ?: strcmp(a->name, b->name);
}

/* The symbol of a function's static variable is NAME.NUMBER for gcc, and FUNCTION.NAME for clang.
 */
static bool add_variable(struct btf_symbols *symbols, struct per_cpu_variable variable,
			 struct error *err)
{
	char word[256];

	for (const char *rest = variable.name; text_next_word(&rest, ".", word, sizeof word);)
		if (!key_map_put(&symbols->variable_names, hash_text(0, word), 0, err))
			return false;
	return array_add(&symbols->variables, err, variable);
}

static bool is_symbol_of(const char *symbol, const char *name)
{
	char word[256];

	while (text_next_word(&symbol, ".", word, sizeof word))
		if (text_equal(word, name))
			return true;
	return false;
}

/* The lowest bit may tell a mode, such as Thumb. */
static uint64_t hash_entry(uint64_t name, uint64_t address)
{
	return hash_number(name, address | 1);
}

static bool add_function(struct btf_symbols *symbols, const struct debug_file *file,
			 const struct elf_symbol *symbol, const char *name, struct error *err)
{
	const struct elf_image *placed = debug_file_dwarf_image(file);
	uint64_t address = symbol->value, key = hash_text(0, name);

	if (file->image.type == ET_REL && symbol->section < placed->section_count)
		address += placed->sections[symbol->section].address;
	return key_map_put(&symbols->functions, key, 0, err) &&
	       key_map_put(&symbols->entries, hash_entry(key, address), 0, err);
}

bool btf_symbols_init(struct btf_symbols *symbols, const struct debug_file *file, struct error *err)
{
	const struct elf_image *image = &file->image;
	const struct elf_section *section = elf_find_section(image, PER_CPU_SECTION);
	const struct elf_section *placed =
		elf_find_section(debug_file_dwarf_image(file), PER_CPU_SECTION);
	struct elf_symbols table;

	if (!elf_symbols_find(image, SHT_SYMTAB, &table, err))
		return false;
	symbols->has_table = table.count;
	symbols->per_cpu_address = placed ? placed->address : 0;
	for (size_t i = 1; i < table.count; i++) {
		struct elf_symbol symbol = elf_symbol_at(&table, i);
		const char *name = elf_symbol_name(&table, &symbol);

		if (symbol.type == STT_FUNC && symbol.section != SHN_UNDEF &&
		    !add_function(symbols, file, &symbol, name, err))
			return false;
		if (!section || symbol.section != section - image->sections ||
		    symbol.type != STT_OBJECT || !symbol.size)
			continue;

		uint64_t offset = symbol.value - (image->type == ET_REL ? 0 : section->address);
		if (range_fits(offset, symbol.size, UINT32_MAX) &&
		    !add_variable(symbols,
				  (struct per_cpu_variable){ name, (uint32_t)offset,
							     (uint32_t)symbol.size },
				  err))
			return false;
	}
	array_sort(&symbols->variables, by_offset_and_name);
	return true;
}

/* Only the abstract instance of a function is sure to have all of its parameters, in order. */
static bool find_abstract_instance(Dwarf_Die *die, struct error *err)
{
	Dwarf_Attribute origin;

	for (unsigned depth = 0; dwarf_attr(die, DW_AT_abstract_origin, &origin); depth++) {
		Dwarf_Die concrete = *die;

		if (depth == DIE_DEPTH_MAX || !die_follow(&origin, die) ||
		    die_tag(die) != DW_TAG_subprogram)
			return fail_at_die(&concrete, err, "its abstract origin is not valid");
	}
	return true;
}

static enum fit fit_of(const struct btf_symbols *symbols, Dwarf_Die *die, uint64_t name)
{
	Dwarf_Addr base, start, end;

	if (dwarf_ranges(die, 0, &base, &start, &end) <= 0)
		return FIT_NAME;
	return key_map_find(&symbols->entries, hash_entry(name, start)) ? FIT_ADDRESS : FIT_CODE;
}

/* BTF has one function of each name: here the first of those that fit best. */
bool btf_symbols_offer_function(struct btf_symbols *symbols, Dwarf_Die *die,
				struct type_graph *graph, struct error *err)
{
	const char *name = dwarf_hasattr(die, DW_AT_declaration) ? NULL : die_name(die);
	Dwarf_Die abstract = *die;
	uint32_t node;

	if (!name)
		return true;

	uint64_t key = hash_text(0, name);
	const uint64_t *found = key_map_find(&symbols->functions, key);
	if (!found && symbols->has_table)
		return true;

	uint64_t chosen = found ? *found : 0;
	enum fit fit = fit_of(symbols, die, key);
	if (chosen ? fit <= chosen % (1 << FIT_BITS) : fit == FIT_NAME && !symbols->has_table)
		return true;
	return (!chosen || array_add(&symbols->replaced, err, (uint32_t)(chosen >> FIT_BITS))) &&
	       find_abstract_instance(&abstract, err) &&
	       type_graph_add_symbol(graph, &abstract, name, &node, err) &&
	       key_map_put(&symbols->functions, key, (uint64_t)node << FIT_BITS | fit, err);
}

static bool read_address(Dwarf_Die *variable, uint64_t *address)
{
	Dwarf_Attribute location;
	Dwarf_Op *steps;
	size_t count;

	return dwarf_attr(variable, DW_AT_location, &location) &&
	       dwarf_getlocation(&location, &steps, &count) == 0 && count == 1 &&
	       location_step_address(&location, steps, address);
}

/* The address alone will not do: x86 puts the section at 0, where discarded variables are too. */
bool btf_symbols_offer_variable(struct btf_symbols *symbols, Dwarf_Die *die,
				struct type_graph *graph, struct error *err)
{
	const char *name = symbols->variables.count && dwarf_hasattr(die, DW_AT_location)
				   ? die_name(die)
				   : NULL;
	uint64_t address;

	if (!name || !key_map_find(&symbols->variable_names, hash_text(0, name)) ||
	    !read_address(die, &address) || address - symbols->per_cpu_address > UINT32_MAX)
		return true;

	struct per_cpu_variable wanted = { .offset =
						   (uint32_t)(address - symbols->per_cpu_address) };
	struct per_cpu_variable *all = symbols->variables.items, *chosen = NULL;
	struct per_cpu_variable *each = array_search(&symbols->variables, &wanted, by_offset);
	if (!each)
		return true;
	while (each > all && each[-1].offset == wanted.offset)
		each--;
	for (; each < all + symbols->variables.count && each->offset == wanted.offset; each++) {
		if (each->node)
			return true;
		if (is_symbol_of(each->name, name))
			chosen = each;
	}
	return !chosen || type_graph_add_symbol(graph, die, chosen->name, &chosen->node, err);
}
