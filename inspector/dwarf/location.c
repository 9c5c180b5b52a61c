#include "inspector/dwarf/location.h"

#include <sys/param.h>

#include "base/text.h"
#include "elf/symbols.h"
#include "inspector/dwarf/code_ranges.h"
#include "inspector/dwarf/units.h"

void locator_fini(struct locator *locator)
{
	array_fini(&locator->ranges);
	range_map_fini(&locator->loaded);
	key_map_fini(&locator->kept);
}

/* Those that hold an address rank above those that end there, and the first above the others. */
bool location_map_sections(const struct elf_image *image, struct range_map *map, struct error *err)
{
	size_t count = image->section_count;

	for (size_t i = 0; i < count; i++) {
		const struct elf_section *section = &image->sections[i];
		uint64_t end = section->address + MIN(section->size, UINT64_MAX - section->address);

		if ((section->flags & (SHF_ALLOC | SHF_TLS)) != SHF_ALLOC)
			continue;
		range_map_add(map, section->address, end, 2 * count - 1 - i);
		/* Where a variable of no size may be. */
		range_map_add(map, end, end + 1, i);
	}
	return range_map_seal(map, err);
}

const struct elf_section *location_section(const struct elf_image *image,
					   const struct range_map *map, uint64_t address)
{
	size_t count = image->section_count, rank;

	if (!range_map_find(map, address, &rank))
		return NULL;
	return &image->sections[rank < count ? rank : 2 * count - 1 - rank];
}

/* A linker leaves the DWARF of what it discards, at address 0, 1, -1 or -2. */
static bool marks_discarded(const struct elf_image *image, uint64_t address)
{
	return address <= 1 || address >= (image->is64 ? UINT64_MAX : UINT32_MAX) - 1;
}

/* Without a suffix that the compiler added, as in `count.0` or `probe.cold`. */
static uint64_t hash_stem(const char *name)
{
	char stem[256];

	text_copy(stem, sizeof stem, name, strcspn(name, "."));
	return hash_text(0, stem);
}

static bool learn_symbols(struct locator *locator, struct error *err)
{
	struct elf_symbols symbols;

	if (!elf_symbols_find(&locator->file->image, SHT_SYMTAB, &symbols, err))
		return false;
	for (size_t i = 1; i < symbols.count; i++) {
		struct elf_symbol symbol = elf_symbol_at(&symbols, i);

		if (marks_discarded(&locator->file->image, symbol.value) &&
		    symbol.section != SHN_UNDEF && symbol.type != STT_FILE &&
		    !key_map_put(&locator->kept, hash_stem(elf_symbol_name(&symbols, &symbol)), 0,
				 err))
			return false;
	}
	locator->has_symbols = symbols.count;
	locator->knows_symbols = true;
	return true;
}

/*
 * A section may really be at such an address, as a kernel's per-CPU data is at 0. Then only the
 * symbol table tells what is there from what was discarded.
 */
static bool check_kept(struct locator *locator, Dwarf_Die *die, uint64_t address, bool *kept,
		       struct error *err)
{
	const struct elf_image *image = &locator->file->image;

	if (!locator->knows_loaded && !location_map_sections(image, &locator->loaded, err))
		return false;
	locator->knows_loaded = true;
	*kept = location_section(image, &locator->loaded, address);
	if (!*kept)
		return true;
	if (!locator->knows_symbols && !learn_symbols(locator, err))
		return false;

	const char *name = die_linkage_name(die) ?: die_name(die);
	*kept = !locator->has_symbols || (name && key_map_find(&locator->kept, hash_stem(name)));
	return true;
}

static bool enter_unit(struct locator *locator, Dwarf_Die *die, struct error *err)
{
	const struct elf_image *image = debug_file_dwarf_image(locator->file);
	Dwarf_Die root = unit_root_of(die);

	if (!locator->cu) {
		locator->sections = debug_sections_of(image);
		locator->ranges_left = image->size;
	}
	if (!unit_header_read(&root, &locator->sections, &locator->unit))
		return fail_at_die(die, err, "it has code, in a unit that can have none");
	locator->cu = die->cu;
	return true;
}

static bool locate_function(struct locator *locator, Dwarf_Die *die,
			    struct definition_place *function, bool *found, struct error *err)
{
	struct mapped_range_array *ranges = &locator->ranges;

	if (!dwarf_hasattr(die, DW_AT_low_pc) && !dwarf_hasattr(die, DW_AT_ranges))
		return true;
	ranges->count = 0;
	if ((die->cu != locator->cu && !enter_unit(locator, die, err)) ||
	    !code_ranges_of_die(&locator->unit, die, &locator->ranges_left, ranges, err))
		return false;

	*found = ranges->count;
	function->address = *found ? ranges->items[0].start : 0;
	ARRAY_FOREACH(each, ranges)
		function->size += each->end - each->start;
	return true;
}

bool location_step_address(Dwarf_Attribute *location, Dwarf_Op *step, uint64_t *address)
{
	Dwarf_Attribute indexed;

	*address = step->number;
	return step->atom == DW_OP_addr ||
	       ((step->atom == DW_OP_addrx || step->atom == DW_OP_GNU_addr_index) &&
		dwarf_getlocation_attr(location, step, &indexed) == 0 &&
		dwarf_formaddr(&indexed, address) == 0);
}

static bool locate_variable(Dwarf_Die *die, struct definition_place *variable)
{
	static const uint8_t openings[] = { DW_OP_addr,           DW_OP_addrx,
					    DW_OP_GNU_addr_index, DW_OP_const4u,
					    DW_OP_const8u,        DW_OP_constx,
					    DW_OP_GNU_const_index };
	Dwarf_Attribute location;
	Dwarf_Block program;
	Dwarf_Op *steps;
	size_t count;

	/* libdw keeps each program that it decodes, so those of automatic variables are spared. */
	if (!dwarf_hasattr(die, DW_AT_location) ||
	    dwarf_formblock(dwarf_attr(die, DW_AT_location, &location), &program) != 0 ||
	    !program.length || !memchr(openings, program.data[0], sizeof openings) ||
	    dwarf_getlocation(&location, &steps, &count) != 0 || !count || count > 2)
		return false;

	uint8_t last = steps[count - 1].atom;
	variable->per_thread = last == DW_OP_form_tls_address || last == DW_OP_GNU_push_tls_address;
	if (variable->per_thread)
		return true;
	if (!location_step_address(&location, steps, &variable->address))
		return false;
	/* LLVM merges small variables into one. */
	if (last == DW_OP_plus_uconst)
		variable->address += steps[count - 1].number;
	return count == 1 || last == DW_OP_plus_uconst;
}

bool locator_find(struct locator *locator, Dwarf_Die *die, struct definition_place *location,
		  bool *found, struct error *err)
{
	int tag = die_tag(die);

	*location = (struct definition_place){ 0 };
	*found = tag == DW_TAG_variable && locate_variable(die, location);
	if (tag == DW_TAG_subprogram && !locate_function(locator, die, location, found, err))
		return false;
	return !*found || location->per_thread ||
	       !marks_discarded(&locator->file->image, location->address) ||
	       check_kept(locator, die, location->address, found, err);
}
