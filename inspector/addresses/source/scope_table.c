#include "inspector/addresses/source/scope_table.h"

#include <sys/param.h>

#include "inspector/dwarf/abbreviations.h"
#include "inspector/dwarf/code_ranges.h"

#define NO_SCOPE UINT32_MAX

struct walk {
	struct scope_table *table;
	const struct unit_header *unit;
	struct abbreviations abbreviations;
	ARRAY(struct function_name) names; /* by offset */
	struct cursor c;
	unsigned depth;
	uint32_t open; /* the innermost scope whose DIE has not ended */
	size_t *range_budget;
};

/* The ranges in a function that has more than this are looked up in a map, and not one by one. */
enum {
	FEW_RANGES = 256
};

struct large_function {
	uint64_t scope;
	struct range_map ranges; /* to positions in the table's */
};

struct function_name {
	uint64_t die;
	const char *name;
};

/* The attributes that matter here. */
struct die {
	uint64_t offset, sibling, origin;
	struct raw_attribute name;
	struct code_attributes code;
	struct source_position call;
};

/* The offset in .debug_info of a DIE of the same unit; 0 for any other kind of reference. */
static uint64_t reference_in(const struct unit_header *unit, struct raw_attribute reference)
{
	return reference.form >= DW_FORM_ref1 && reference.form <= DW_FORM_ref_udata
		       ? unit->offset + reference.value
		       : 0;
}

static void read_die(struct walk *walk, const struct abbreviation *abbreviation, struct die *die)
{
	const struct attribute_shape *shapes =
		abbreviations_shapes(&walk->abbreviations, abbreviation);

	for (size_t i = 0; i < abbreviation->attribute_count; i++) {
		const struct attribute_shape *shape = &shapes[i];
		struct raw_attribute raw = { shape->form };

		raw.value = form_read(&walk->c, &walk->unit->encoding, &raw.form) + shape->constant;
		switch (shape->name) {
		case DW_AT_sibling:
			die->sibling = reference_in(walk->unit, raw);
			break;
		case DW_AT_abstract_origin:
			die->origin = reference_in(walk->unit, raw);
			break;
		case DW_AT_name:
			die->name = raw;
			break;
		case DW_AT_low_pc:
			die->code.low_pc = raw;
			break;
		case DW_AT_high_pc:
			die->code.high_pc = raw;
			break;
		case DW_AT_ranges:
			die->code.ranges = raw;
			break;
		case DW_AT_call_file:
			die->call.file = (uint32_t)raw.value;
			break;
		case DW_AT_call_line:
			die->call.line = (uint32_t)raw.value;
			break;
		case DW_AT_call_column:
			die->call.column = (uint32_t)raw.value;
			break;
		default:
			break;
		}
	}
}

/* Ends the scopes whose DIEs are at the present depth or deeper. */
static void close_scopes(struct walk *walk)
{
	while (walk->open != NO_SCOPE &&
	       walk->table->scopes.items[walk->open].depth >= walk->depth) {
		struct scope *scope = &walk->table->scopes.items[walk->open];

		scope->end_range = (uint32_t)walk->table->ranges.count;
		walk->open = scope->parent;
	}
}

static bool open_scope(struct walk *walk, const struct die *die, bool inlined, struct error *err)
{
	struct scope_table *table = walk->table;
	size_t index = table->scopes.count, first = table->ranges.count;

	/* An abstract or a discarded function is no scope, and nor is what was inlined into it. */
	if (inlined && walk->open == NO_SCOPE)
		return true;
	if (!code_ranges_read(walk->unit, &die->code, index, walk->range_budget, &table->ranges,
			      err))
		return false;
	if (table->ranges.count > UINT32_MAX || index == NO_SCOPE)
		return cursor_error(&walk->c, err, "absurdly many address ranges");
	if (!inlined && first == table->ranges.count)
		return true;
	for (size_t i = first; !inlined && i < table->ranges.count; i++)
		range_map_add(&table->functions, table->ranges.items[i].start,
			      table->ranges.items[i].end, index);

	struct scope scope = {
		.die = die->origin && !die->name.form ? die->origin : die->offset,
		.call = die->call,
		.parent = walk->open,
		.first_range = (uint32_t)first,
		.depth = (uint16_t)walk->depth,
		.inlined = inlined,
	};
	array_push(&table->scopes, scope);
	walk->open = (uint32_t)index;
	return array_check(&table->scopes, err);
}

static void note_name(struct walk *walk, const struct die *die)
{
	const struct debug_sections *sections = walk->unit->sections;
	const char *name = form_string(sections, &sections->info, die->name.form, die->name.value);

	if (name)
		array_push(&walk->names, (struct function_name){ die->offset, name });
}

/* Asking libdw later would be simpler, but each name would then cost a dozen cache misses. */
static void name_scopes(struct walk *walk)
{
	const struct function_name *names = walk->names.items;
	size_t count = walk->names.count;

	ARRAY_FOREACH(scope, &walk->table->scopes) {
		size_t before = count_up_to(scope->die, names, count, sizeof *names);

		if (before && names[before - 1].die == scope->die)
			scope->name = names[before - 1].name;
	}
}

/* Most of a unit is the members of types, which DW_AT_sibling lets us jump over. */
static bool may_hold_code(const struct unit_header *unit, uint64_t tag)
{
	switch (tag) {
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
	case DW_TAG_enumeration_type:
		return !unit->is_c;
	case DW_TAG_array_type:
	case DW_TAG_subroutine_type:
	case DW_TAG_call_site:
	case DW_TAG_GNU_call_site:
		return false;
	default:
		return true;
	}
}

static bool visit_next(struct walk *walk, struct error *err)
{
	struct die die = { .offset = walk->c.offset };
	uint64_t code = cursor_uleb(&walk->c);

	if (!code) {
		walk->depth -= walk->depth > 0;
		return true;
	}

	const struct abbreviation *abbreviation = abbreviations_find(&walk->abbreviations, code);
	if (!abbreviation)
		return cursor_error(&walk->c, err, "unknown abbreviation");

	bool inlined = abbreviation->tag == DW_TAG_inlined_subroutine;
	read_die(walk, abbreviation, &die);
	close_scopes(walk);
	if (abbreviation->tag == DW_TAG_subprogram && !walk->c.failed)
		note_name(walk, &die);
	if ((inlined || abbreviation->tag == DW_TAG_subprogram) && !walk->c.failed &&
	    !open_scope(walk, &die, inlined, err))
		return false;
	if (!abbreviation->has_children)
		return true;
	if (die.sibling > walk->c.offset && !may_hold_code(walk->unit, abbreviation->tag))
		cursor_seek(&walk->c, die.sibling);
	else if (++walk->depth == SCOPE_DEPTH_MAX)
		return cursor_error(&walk->c, err, "DIEs are nested too deeply");
	return true;
}

static bool map_large_functions(struct walk *walk, struct error *err)
{
	struct scope_table *table = walk->table;

	ARRAY_FOREACH(function, &table->scopes) {
		size_t count = function->end_range - function->first_range;

		if (function->inlined || count <= FEW_RANGES)
			continue;
		/* Functions may nest, and then each has the ranges of those within. */
		if (count > *walk->range_budget)
			return cursor_error(&walk->c, err, "absurdly many address ranges");
		*walk->range_budget -= count;

		struct large_function *large = array_extend(&table->large, 1);
		if (!large)
			return fail_no_memory(err);
		*large = (struct large_function){ (uint64_t)(function - table->scopes.items) };
		for (size_t i = function->first_range; i < function->end_range; i++)
			range_map_add(&large->ranges, table->ranges.items[i].start,
				      table->ranges.items[i].end, i);
		if (!range_map_seal(&large->ranges, err))
			return false;
	}
	return true;
}

static void walk_fini(struct walk *walk)
{
	abbreviations_fini(&walk->abbreviations);
	array_fini(&walk->names);
}

bool scope_table_init(struct scope_table *table, const struct unit_header *unit, size_t *budget,
		      struct error *err)
{
	SCOPED(walk_fini)
	struct walk walk = { table, unit, .c = unit_header_dies(unit), .open = NO_SCOPE };

	*table = (struct scope_table){ 0 };
	if (!abbreviations_init(&walk.abbreviations, unit, err))
		return false;
	walk.range_budget = budget;
	while (cursor_remaining(&walk.c))
		if (!visit_next(&walk, err))
			return false;
	if (walk.c.failed)
		return cursor_error(&walk.c, err, "malformed DIE");
	walk.depth = 0;
	close_scopes(&walk);
	name_scopes(&walk);
	return array_check(&walk.names, err) && map_large_functions(&walk, err) &&
	       range_map_seal(&table->functions, err);
}

void scope_table_fini(struct scope_table *table)
{
	array_fini(&table->scopes);
	array_fini(&table->ranges);
	range_map_fini(&table->functions);
	ARRAY_FOREACH(each, &table->large)
		range_map_fini(&each->ranges);
	array_fini(&table->large);
}

const struct scope *scope_table_find(const struct scope_table *table, uint64_t address,
				     uint64_t *until)
{
	size_t index;

	if (!range_map_find_until(&table->functions, address, &index, until))
		return NULL;

	/* A scope's ranges come before its children's, so the last that fits is innermost. */
	const struct scope *function = &table->scopes.items[index];
	if (function->end_range - function->first_range > FEW_RANGES) {
		const struct large_function *large = table->large.items;

		large += count_up_to(index, large, table->large.count, sizeof *large) - 1;
		return range_map_find_until(&large->ranges, address, &index, until)
			       ? &table->scopes.items[table->ranges.items[index].value]
			       : function;
	}
	for (size_t i = function->end_range; i-- > function->first_range;) {
		const struct mapped_range *range = &table->ranges.items[i];

		if (address < range->start) {
			*until = MIN(*until, range->start);
		} else if (address < range->end) {
			*until = MIN(*until, range->end);
			return &table->scopes.items[range->value];
		}
	}
	return function;
}

const struct scope *scope_table_caller(const struct scope_table *table, const struct scope *scope)
{
	return scope->inlined ? &table->scopes.items[scope->parent] : NULL;
}
