#include "inspector/explain/variables.h"

#include "inspector/dwarf/code_ranges.h"

enum {
	/* DIEs can share a list of ranges or of locations, so the work is not bounded otherwise. */
	LIST_ENTRIES_MAX = 1 << 22,
	VARIABLES_MAX = 512,
};

struct search {
	struct unit_header unit;
	uint64_t address;
	struct cursor locations; /* the section that holds the views too */
	struct mapped_range_array ranges;
	size_t entries_left;
	uintptr_t furthest;
	struct register_variable_array *variables;
};

struct scope_state {
	const char *function;
	unsigned depth;
	bool in_function, holds_address;
};

/* Takes a register, or a register plus a constant. */
static bool read_expression(const Dwarf_Op *steps, size_t count, struct register_variable *variable)
{
	uint8_t first = count ? steps->atom : 0;

	variable->addend = 0;
	if (count == 1 && first >= DW_OP_reg0 && first <= DW_OP_reg31) {
		variable->number = first - DW_OP_reg0;
		return true;
	}
	if (count != 2 || first < DW_OP_breg0 || first > DW_OP_breg31)
		return false;
	variable->number = first - DW_OP_breg0;
	variable->addend = steps->number;
	return steps[1].atom == DW_OP_stack_value;
}

/*
 * GCC numbers the states of the source that share one address, and lists a first and a last such
 * "view" for each entry of a location list. The cursor has failed if there are none.
 */
static struct cursor views_of(const struct search *search, Dwarf_Die *die)
{
	struct cursor views = search->locations;
	Dwarf_Attribute attribute;
	Dwarf_Word offset = UINT64_MAX;

	if (dwarf_attr(die, DW_AT_GNU_locviews, &attribute)) {
		/* libdw gives the offset only under a name that it knows to take one. */
		attribute.code = DW_AT_location;
		if (dwarf_formudata(&attribute, &offset) != 0)
			offset = UINT64_MAX;
	}
	cursor_seek(&views, offset);
	return views;
}

static bool locate(struct search *search, Dwarf_Die *die, bool in_scope,
		   struct register_variable *variable)
{
	struct cursor views = views_of(search, die);
	Dwarf_Addr base, start, end;
	Dwarf_Attribute location;
	bool found = false;
	Dwarf_Op *steps;
	size_t count;

	if (!dwarf_attr(die, DW_AT_location, &location))
		return false;
	for (ptrdiff_t next = 0;
	     search->entries_left &&
	     (next = dwarf_getlocations(&location, next, &base, &start, &end, &steps, &count)) > 0;
	     search->entries_left--) {
		struct register_variable read = *variable;

		cursor_uleb(&views);
		uint64_t last_view = cursor_uleb(&views);
		if (start > search->address || end < search->address)
			continue;
		/* A range that ends before its address's first view may end by being overwritten.
		 */
		read.has_ended = end == search->address;
		if ((read.has_ended ? start == end || last_view : in_scope) &&
		    (!found || variable->has_ended) && read_expression(steps, count, &read)) {
			*variable = read;
			found = true;
		}
	}
	return found;
}

static bool add_variable(struct search *search, Dwarf_Die *die, struct scope_state scope,
			 struct error *err)
{
	struct register_variable variable = { .function = scope.function, .depth = scope.depth };
	Dwarf_Attribute type;

	if (search->variables->count == VARIABLES_MAX ||
	    !locate(search, die, scope.holds_address, &variable) ||
	    !(variable.name = die_name(die)) ||
	    !die_follow(die_attribute(die, DW_AT_type, &type), &variable.type))
		return true;
	return array_add(search->variables, err, variable);
}

static bool holds_address(struct search *search, Dwarf_Die *die, bool *holds, struct error *err)
{
	search->ranges.count = 0;
	if (!code_ranges_of_die(&search->unit, die, &search->entries_left, &search->ranges, err))
		return false;
	*holds = false;
	ARRAY_FOREACH(range, &search->ranges)
		*holds |= range->start <= search->address && search->address < range->end;
	return true;
}

static bool search_scope(struct search *search, Dwarf_Die *parent, struct scope_state scope,
			 struct error *err)
{
	struct children each = children_in_walk(parent, &search->furthest);

	if (scope.depth == DIE_DEPTH_MAX)
		return fail_too_deep(parent, err);
	while (children_next(&each)) {
		struct scope_state inner = scope;
		bool is_function = each.tag == DW_TAG_subprogram;

		inner.depth++;
		if (each.tag == DW_TAG_variable || each.tag == DW_TAG_formal_parameter) {
			if (scope.in_function && !add_variable(search, &each.die, scope, err))
				return false;
			continue;
		}
		if (is_function || each.tag == DW_TAG_inlined_subroutine ||
		    each.tag == DW_TAG_lexical_block) {
			if (!holds_address(search, &each.die, &inner.holds_address, err))
				return false;
			if (is_function && !inner.holds_address)
				continue;
			inner.in_function |= is_function;
			if (each.tag != DW_TAG_lexical_block)
				inner.function = die_name(&each.die);
		} else if (each.tag != DW_TAG_namespace) {
			continue;
		}
		if (!search_scope(search, &each.die, inner, err))
			return false;
	}
	return children_check(&each, err);
}

static bool search_units(struct search *search, Dwarf *dwarf, const struct elf_image *image,
			 const struct debug_sections *sections, struct error *err)
{
	Dwarf_CU *cu = NULL;
	bool holds = false;
	Dwarf_Die root;
	uint8_t type;

	while (!holds && dwarf_get_units(dwarf, cu, &cu, NULL, &type, &root, NULL) == 0)
		if (type == DW_UT_compile && unit_header_read(&root, sections, &search->unit) &&
		    !holds_address(search, &root, &holds, err))
			return false;
	search->locations = debug_section_cursor(
		image, search->unit.encoding.version < 5 ? ".debug_loc" : ".debug_loclists");
	return !holds || search_scope(search, &root, (struct scope_state){ 0 }, err);
}

bool register_variables_find(struct debug_file *file, Dwarf *dwarf, uint64_t address,
			     struct register_variable_array *variables, struct error *err)
{
	const struct elf_image *image = debug_file_dwarf_image(file);
	struct debug_sections sections = debug_sections_of(image);
	struct search search = { .address = address,
				 .entries_left = LIST_ENTRIES_MAX,
				 .variables = variables };

	/* Split units are joined without their location lists. */
	if (file->skeletons.count)
		return fail(err, ERR_UNSUPPORTED, "the locations of split DWARF are not read");

	bool done = search_units(&search, dwarf, image, &sections, err);
	array_fini(&search.ranges);
	return done;
}
