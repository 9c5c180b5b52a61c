#include "inspector/types/symbol_functions.h"

#include <sys/param.h>

#include "base/text.h"
#include "inspector/addresses/source/source_map.h"
#include "inspector/addresses/symbol_list.h"

struct matcher {
	struct debug_file *file;
	struct catalog *catalog;
	const struct unit_array *units;
	struct unplaced_functions unplaced;
	struct definition_array *functions;

	struct key_map placed;       /* each function's address, alone and with its stem */
	struct source_map *map;      /* NULL until is_prepared, and if the DWARF is too damaged */
	struct key_map unit_numbers; /* from a Dwarf_CU */
	struct key_map owners;       /* from a stem and its scope to an unplaced DIE, or SEVERAL */
	bool is_prepared;
};

#define SEVERAL UINT64_MAX

/* Where a name is unique. Any other scope is the address of a unit's Dwarf_CU. */
enum {
	SCOPE_STATIC,
	SCOPE_GLOBAL,
};

enum {
	/*
	 * Assembly may start with bytes that have no line, such as the room for an alternative.
	 * After other code, they seem to be part of its last line.
	 */
	LINELESS_MAX = 32
};

static void matcher_fini(struct matcher *matcher)
{
	key_map_fini(&matcher->placed);
	key_map_fini(&matcher->unit_numbers);
	key_map_fini(&matcher->owners);
}

/* Without a compiler's suffix, such as ".isra.0", or a version. */
static struct bytes stem_of(const char *name)
{
	return BYTES(name, strcspn(name, ".@"));
}

static uint64_t stem_key(const char *name, uint64_t number)
{
	return hash_bytes(hash_number(0, number), stem_of(name));
}

static const char *symbol_name_of(struct definition *function)
{
	return die_linkage_name(&function->die) ?: die_name(&function->die) ?: function->name;
}

static struct definition *unplaced_at(const struct matcher *matcher, size_t number)
{
	const struct definition_array *plain = matcher->unplaced.plain;

	return number < plain->count
		       ? &plain->items[number]
		       : &matcher->unplaced.inline_functions->items[number - plain->count];
}

/* A function may have an abstract instance and a concrete one, and both in many units. */
static bool add_owner(struct matcher *matcher, uint64_t key, size_t number, struct error *err)
{
	uint64_t *known = key_map_find(&matcher->owners, key);

	if (known && *known != SEVERAL &&
	    function_line(&unplaced_at(matcher, *known)->die) !=
		    function_line(&unplaced_at(matcher, number)->die))
		*known = SEVERAL;
	return known || key_map_put(&matcher->owners, key, number, err);
}

/* Many files have no use for all this. */
static bool prepare(struct matcher *matcher, struct error *err)
{
	size_t count = matcher->unplaced.plain->count + matcher->unplaced.inline_functions->count;

	if (matcher->is_prepared)
		return true;
	matcher->is_prepared = true;
	if (!source_map_of(matcher->file, matcher->catalog, &matcher->map, err)) {
		matcher->map = NULL;
		if (err->kind != ERR_BAD_INPUT)
			return false;
	}
	for (size_t i = 0; i < matcher->units->count; i++)
		if (!key_map_put(&matcher->unit_numbers,
				 (uintptr_t)matcher->units->items[i].root.cu, i, err))
			return false;
	for (size_t i = 0; i < count; i++) {
		struct definition *function = unplaced_at(matcher, i);
		const char *name = symbol_name_of(function);
		uint64_t scope = die_is_external(&function->die) ? SCOPE_GLOBAL : SCOPE_STATIC;

		if (!add_owner(matcher, stem_key(name, scope), i, err) ||
		    !add_owner(matcher, stem_key(name, (uintptr_t)function->die.cu), i, err))
			return false;
	}
	return true;
}

static struct unit *unit_of(const struct matcher *matcher, const Dwarf_CU *cu)
{
	const uint64_t *number = cu ? key_map_find(&matcher->unit_numbers, (uintptr_t)cu) : NULL;

	return number ? &matcher->units->items[*number] : NULL;
}

/* Damage to the lines leaves *frame empty: what the symbols say is still worth having. */
static bool find_outer_frame(const struct matcher *matcher, uint64_t address,
			     struct source_frame *frame, struct error *err)
{
	struct source_frames frames;

	*frame = (struct source_frame){ 0 };
	if (!matcher->map || !source_map_find(matcher->map, address, &frames, err))
		return !matcher->map || err->kind != ERR_NO_MEMORY;
	if (frames.count)
		*frame = frames.items[frames.count - 1];
	return true;
}

static bool is_same_line(const struct source_frame *a, const struct source_frame *b)
{
	return a->line == b->line && text_equal(a->file ?: "", b->file ?: "");
}

static bool place_in_assembly(const struct matcher *matcher, const struct unit *unit,
			      struct definition *function, struct error *err)
{
	const struct definition_place *place = &function->location;
	struct source_frame before, frame = { 0 };

	function->code = CODE_ASSEMBLY;
	function->die = unit->root;
	function->unit = (uint32_t)(unit - matcher->units->items);
	if (!find_outer_frame(matcher, place->address - 1, &before, err))
		return false;
	for (uint64_t i = 0; (!frame.line || is_same_line(&frame, &before)) &&
			     i < MIN(place->size ?: 1, LINELESS_MAX);
	     i++)
		if (!find_outer_frame(matcher, place->address + i, &frame, err))
			return false;
	function->line = frame.line;
	return !frame.file || (function->file = strdup(frame.file)) || fail_no_memory(err);
}

static bool note_placed(struct matcher *matcher, struct definition *function, struct error *err)
{
	uint64_t address = function->location.address;

	if (!key_map_put(&matcher->placed, hash_number(0, address), 0, err) ||
	    !key_map_put(&matcher->placed, stem_key(symbol_name_of(function), address), 0, err))
		return false;
	if (function->code != CODE_ASSEMBLY)
		return true;
	if (!prepare(matcher, err))
		return false;

	const struct unit *unit = unit_of(matcher, function->die.cu);
	if (!unit)
		return fail_at_die(&function->die, err, "it is in no unit");
	function->is_global = die_is_external(&function->die);
	return place_in_assembly(matcher, unit, function, err);
}

/* That of the unit which has the code, or else the only one that could have such a symbol. */
static const struct definition *find_owner(const struct matcher *matcher,
					   const struct function_symbol *symbol,
					   const struct unit *unit)
{
	uint64_t scope = symbol->binding == STB_LOCAL ? SCOPE_STATIC : SCOPE_GLOBAL;
	const uint64_t *number = NULL;

	if (unit)
		number = key_map_find(&matcher->owners,
				      stem_key(symbol->name, (uintptr_t)unit->root.cu));
	number = number ?: key_map_find(&matcher->owners, stem_key(symbol->name, scope));
	return number && *number != SEVERAL ? unplaced_at(matcher, *number) : NULL;
}

static bool add_folded(struct matcher *matcher, const struct function_symbol *symbol,
		       const struct definition *owner, struct error *err)
{
	const struct unit *unit = unit_of(matcher, owner->die.cu);

	return !unit || array_add(matcher->functions, err,
				  (struct definition){
					  owner->die,
					  owner->name,
					  { symbol->address, symbol->size },
					  CODE_FOLDED,
					  .unit = (uint32_t)(unit - matcher->units->items),
				  });
}

/* `assembly` is its unit, if it is that. */
static bool add_bare(struct matcher *matcher, const struct function_symbol *symbol,
		     const struct unit *assembly, struct error *err)
{
	struct definition *function = array_extend(matcher->functions, 1);

	if (!function)
		return fail_no_memory(err);
	*function = (struct definition){
		.name = strndup(symbol->name, stem_of(symbol->name).size),
		.location = { symbol->address, symbol->size },
		.code = CODE_UNDESCRIBED,
		.is_global = symbol->binding != STB_LOCAL,
		.owns_name = true,
	};
	if (!function->name)
		return fail_no_memory(err);
	return !assembly || place_in_assembly(matcher, assembly, function, err);
}

/* The padding before a function, and its rarely used branches. */
static bool is_part_of_function(const char *name)
{
	return symbol_prefixed_function(name) || strstr(name, ".cold") || !stem_of(name).size;
}

static bool match_symbol(struct matcher *matcher, const struct function_symbol *symbol,
			 struct error *err)
{
	bool is_shared = key_map_find(&matcher->placed, hash_number(0, symbol->address));
	struct source_frame frame = { 0 };

	if (is_part_of_function(symbol->name) ||
	    key_map_find(&matcher->placed, stem_key(symbol->name, symbol->address)))
		return true;
	/* A constructor has several symbols, and a static function's DIE may not name its own. */
	if (is_shared &&
	    (text_starts_with(symbol->name, "_Z") || text_starts_with(symbol->name, "_R")))
		return true;
	if (!prepare(matcher, err))
		return false;

	struct unit *unit = unit_of(
		matcher, matcher->map ? source_map_unit(matcher->map, symbol->address) : NULL);
	if (unit && unit_is_assembly(&unit->root))
		return add_bare(matcher, symbol, unit, err);
	/* Any other label in a linked file is likely to mark where a section starts or ends. */
	if (!symbol->size && !matcher->file->identity.relocatable)
		return true;

	const struct definition *owner = find_owner(matcher, symbol, unit);
	if (owner)
		return add_folded(matcher, symbol, owner, err);
	if (!is_shared && !find_outer_frame(matcher, symbol->address, &frame, err))
		return false;
	/* It is within a function that is listed, or the DIE may be in a unit that was not read. */
	return frame.function || matcher->file->skeletons.unread ||
	       add_bare(matcher, symbol, NULL, err);
}

static bool match_symbols(struct matcher *matcher, struct error *err)
{
	SCOPED(symbol_list_fini) struct symbol_list list;

	if (!symbol_list_init(&list, SYMBOLS_OF_CODE, matcher->file, NULL, err))
		return err->kind == ERR_BAD_INPUT;
	ARRAY_FOREACH(symbol, &list.symbols)
		if (!match_symbol(matcher, symbol, err))
			return false;
	return true;
}

bool symbol_functions_add(struct debug_file *file, struct catalog *catalog,
			  const struct unit_array *units, struct unplaced_functions unplaced,
			  struct definition_array *functions, struct error *err)
{
	SCOPED(matcher_fini) struct matcher matcher = { file, catalog, units, unplaced, functions };

	ARRAY_FOREACH(function, functions)
		if (!note_placed(&matcher, function, err))
			return false;
	return match_symbols(&matcher, err);
}

bool symbol_functions_link(struct definition_array *functions, struct error *err)
{
	SCOPED(key_map_fini) struct key_map owners = { 0 };

	for (enum function_code code = CODE_DESCRIBED; code < CODE_COUNT; code++)
		for (size_t i = 0; code != CODE_ASSEMBLY && i < functions->count; i++) {
			struct definition *function = &functions->items[i];

			if (function->code != code)
				continue;

			uint64_t key = hash_number(0, function->location.address);
			const uint64_t *owner = key_map_find(&owners, key);
			if (!owner && definition_has_die(function) &&
			    !key_map_put(&owners, key, i, err))
				return false;
			if (owner && code != CODE_DESCRIBED)
				function->same_as = (uint32_t)*owner + 1;
			if (owner && code == CODE_UNDESCRIBED)
				function->code = CODE_ALIAS;
		}
	return true;
}
