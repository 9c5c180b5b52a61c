#include "inspector/addresses/source/source_map.h"

#include "inspector/dwarf/code_ranges.h"
#include "inspector/dwarf/scopes.h"

struct code_unit {
	Dwarf_CU *cu;
	struct unit_header header;
	struct line_table lines;
	struct scope_table scopes;
	const char *split_problem; /* if it is a skeleton */
	bool loaded, has_paid;
	char *damage; /* owned; why it cannot be loaded */
};

struct source_map {
	const char *name; /* of the file */
	Dwarf *dwarf;
	const struct skeletons *skeletons;
	struct debug_sections sections;
	struct scopes scopes; /* for the names of templates */
	ARRAY(struct code_unit) units;
	/* To the complement of a unit's index, so that the first wins. */
	struct range_map by_address;
	size_t ranges_left;  /* units can share a list, so the work is not bounded otherwise */
	struct error damage; /* the first reason why some code may be missing from `by_address` */
};

static void unload_unit(struct code_unit *unit)
{
	line_table_fini(&unit->lines);
	scope_table_fini(&unit->scopes);
	unit->loaded = false;
}

static bool load_unit(struct source_map *map, struct code_unit *unit, struct error *err)
{
	/* A unit pays for its ranges once, however often it is loaded. */
	size_t paid = SIZE_MAX, *budget = unit->has_paid ? &paid : &map->ranges_left;

	if (unit->damage)
		return fail(err, ERR_BAD_INPUT, "%s", unit->damage);
	if (!unit->loaded)
		unit->loaded = line_table_init(&unit->lines, &unit->header, err) &&
			       scope_table_init(&unit->scopes, &unit->header, budget, err);
	unit->has_paid |= unit->loaded;
	if (unit->loaded)
		return true;
	unload_unit(unit);
	if (err->kind == ERR_BAD_INPUT)
		unit->damage = strdup(err->message);
	return false;
}

static void note_damage(struct source_map *map, const char *reason)
{
	if (map->damage.kind == ERR_NONE)
		error_set(&map->damage, ERR_BAD_INPUT, "unit %zu: %s", map->units.count + 1,
			  reason);
}

/* A unit need not say where its code is, and some assemblers' do not. Its line table tells. */
static bool cover_by_lines(struct source_map *map, const struct unit_header *unit,
			   struct error *err)
{
	SCOPED(line_table_fini) struct line_table lines = { 0 };

	if (!line_table_init(&lines, unit, err)) {
		note_damage(map, err->message);
		return err->kind != ERR_NO_MEMORY;
	}
	for (size_t i = 0; map->ranges_left && i < lines.by_address.ranges.count; i++) {
		const struct mapped_range *range = &lines.by_address.ranges.items[i];

		map->ranges_left--;
		range_map_add(&map->by_address, range->start, range->end, ~map->units.count);
	}
	return true;
}

static bool add_unit(struct source_map *map, Dwarf_Die *root, struct error *err)
{
	const struct skeleton *skeleton = skeletons_find(map->skeletons, root);
	struct code_unit unit = { root->cu, .split_problem = skeleton ? skeleton->problem : NULL };
	AUTO_ARRAY struct mapped_range_array ranges = { 0 };
	struct error unread;

	if (skeleton && skeleton->joined)
		return true;
	if (!unit_header_read(root, &map->sections, &unit.header)) {
		note_damage(map, "its header is malformed");
		return true;
	}

	bool is_whole = code_ranges_of_die(&unit.header, root, &map->ranges_left, &ranges, &unread);
	ARRAY_FOREACH(range, &ranges)
		range_map_add(&map->by_address, range->start, range->end, ~map->units.count);
	if ((!ranges.count || !is_whole) && !cover_by_lines(map, &unit.header, err))
		return false;
	if (!map->ranges_left)
		return fail(err, ERR_BAD_INPUT, "%s: its units have absurdly many address ranges",
			    map->name);
	return array_add(&map->units, err, unit);
}

static void map_fini(void *attachment)
{
	struct source_map *map = attachment;

	ARRAY_FOREACH(each, &map->units) {
		unload_unit(each);
		free(each->damage);
	}
	array_fini(&map->units);
	scopes_fini(&map->scopes);
	range_map_fini(&map->by_address);
}

static bool map_init(void *attachment, struct debug_file *file, struct catalog *catalog,
		     struct error *err)
{
	struct source_map *map = attachment;
	Dwarf_CU *cu = NULL;
	Dwarf_Die root;
	uint8_t type;
	int status;

	map->name = file->identity.name;
	map->skeletons = &file->skeletons;
	if (!debug_file_dwarf(file, catalog, &map->dwarf, err))
		return false;
	map->sections = debug_sections_of(debug_file_dwarf_image(file));
	map->ranges_left = 2 * debug_file_dwarf_image(file)->size;
	while ((status = dwarf_get_units(map->dwarf, cu, &cu, NULL, &type, &root, NULL)) == 0)
		if (type != DW_UT_type && type != DW_UT_partial && !add_unit(map, &root, err))
			return false;
	if (status < 0)
		note_damage(map, dwarf_errmsg(-1));
	if (!map->units.count)
		return fail(err, ERR_BAD_INPUT, "%s has no usable DWARF: %s", map->name,
			    map->damage.kind == ERR_NONE ? "it has no compilation units"
							 : map->damage.message);
	return range_map_seal(&map->by_address, err);
}

bool source_map_of(struct debug_file *file, struct catalog *catalog, struct source_map **out,
		   struct error *err)
{
	static const struct attachment_type type = { sizeof(struct source_map), map_init,
						     map_fini };

	return debug_file_attachment(file, &type, catalog, (void **)out, err);
}

/* The name may be in another unit or in a dwz supplement, which libdw follows for us. */
static bool name_frame(struct source_map *map, const struct code_unit *unit,
		       const struct scope *scope, struct source_frame *frame, struct error *err)
{
	Dwarf_Die die;

	frame->function = scope->name;
	if ((scope->name && unit->header.is_c) || !dwarf_offdie(map->dwarf, scope->die, &die))
		return true;
	if (!unit->header.is_c)
		frame->linkage_name = die_linkage_name(&die);
	if (!scopes_short_name(&map->scopes, &die, &frame->function, err))
		return fail_within(err, "the DWARF of %s is damaged", map->name);
	frame->function = frame->function ?: frame->linkage_name;
	return true;
}

/* Either of `position` and `scope` may be NULL. */
static bool list_frames(struct source_map *map, struct code_unit *unit,
			const struct source_position *position, const struct scope *scope,
			struct source_frames *frames, struct error *err)
{
	size_t count = 0;

	while (position || scope) {
		struct source_frame *frame = &frames->items[count++];

		*frame = (struct source_frame){ 0 };
		if (position) {
			frame->line = position->line;
			frame->column = position->column;
			if (!line_files_path(&unit->lines.files, position->file, &frame->file, err))
				return false;
		}
		if (!scope)
			break;
		if (!name_frame(map, unit, scope, frame, err))
			return false;
		position = scope->inlined ? &scope->call : NULL;
		scope = scope_table_caller(&unit->scopes, scope);
	}
	frames->count = count;
	frames->split_problem = unit->split_problem;
	return true;
}

static bool check_damage(const struct source_map *map, struct error *err)
{
	return map->damage.kind == ERR_NONE ||
	       fail(err, ERR_BAD_INPUT, "the DWARF of %s is damaged: %s", map->name,
		    map->damage.message);
}

bool source_map_find(struct source_map *map, uint64_t address, struct source_frames *frames,
		     struct error *err)
{
	uint64_t until = 0;
	size_t value;

	frames->count = 0;
	frames->split_problem = NULL;
	if (!range_map_find(&map->by_address, address, &value))
		return check_damage(map, err);

	struct code_unit *unit = &map->units.items[~value];
	if (!load_unit(map, unit, err))
		return fail_within(err, "the DWARF of %s is damaged", map->name);
	return list_frames(map, unit, line_table_find(&unit->lines, address, &until),
			   scope_table_find(&unit->scopes, address, &until), frames, err);
}

Dwarf_CU *source_map_unit(const struct source_map *map, uint64_t address)
{
	size_t value;

	return range_map_find(&map->by_address, address, &value) ? map->units.items[~value].cu
								 : NULL;
}

struct unit_walk {
	struct source_map *map;
	struct code_unit *unit;
	struct source_visitor *visitor;
	uint32_t *stacks; /* the visitor's number for each scope, or 0 */
	bool has_started;
};

static bool visit_run(struct unit_walk *walk, struct source_run run,
		      const struct source_position *position, const struct scope *scope,
		      struct error *err)
{
	struct code_unit *unit = walk->unit;

	if (scope) {
		uint32_t *stack = &walk->stacks[scope - unit->scopes.scopes.items];
		struct source_frames frames;

		if (!*stack && (!list_frames(walk->map, unit, position, scope, &frames, err) ||
				!walk->visitor->stack(walk->visitor, &frames, stack, err)))
			return false;
		run.stack = *stack;
	}
	if (position) {
		run.line = position->line;
		run.column = position->column;
		if (!line_files_path(&unit->lines.files, position->file, &run.file, err))
			return false;
	}
	run.starts_unit = !walk->has_started;
	walk->has_started = true;
	return walk->visitor->run(walk->visitor, &run, err);
}

static bool walk_range(struct unit_walk *walk, const struct mapped_range *range, struct error *err)
{
	for (uint64_t at = range->start; at < range->end;) {
		uint64_t scope_end = range->end;
		const struct scope *scope = scope_table_find(&walk->unit->scopes, at, &scope_end);

		while (at < scope_end) {
			struct source_run run = { at, scope_end };
			const struct source_position *position =
				line_table_find(&walk->unit->lines, at, &run.end);

			if ((position || scope) && !visit_run(walk, run, position, scope, err))
				return false;
			at = run.end;
		}
	}
	return true;
}

/* The `count` ranges are all of one unit. */
static bool walk_unit(struct source_map *map, const struct mapped_range *ranges, size_t count,
		      struct source_visitor *visitor, struct error *err)
{
	struct code_unit *unit = &map->units.items[~ranges->value];

	if (unit->split_problem)
		return fail(err, ERR_BAD_INPUT, "%s", unit->split_problem);
	if (!load_unit(map, unit, err))
		return fail_within(err, "the DWARF of %s is damaged", map->name);

	AUTO_FREE uint32_t *stacks = calloc(unit->scopes.scopes.count + 1, sizeof *stacks);
	struct unit_walk walk = { map, unit, visitor, stacks };
	bool done = stacks || fail_no_memory(err);

	for (size_t i = 0; done && i < count; i++)
		done = walk_range(&walk, &ranges[i], err);
	unload_unit(unit);
	return done;
}

static int compare_by_unit(const void *left, const void *right)
{
	const struct mapped_range *a = left, *b = right;

	return COMPARE(b->value, a->value) ?: COMPARE(a->start, b->start);
}

bool source_map_walk(struct source_map *map, struct source_visitor *visitor, struct error *err)
{
	AUTO_ARRAY struct mapped_range_array ranges = { 0 };

	array_append_bytes(&ranges, array_bytes(&map->by_address.ranges));
	if (!check_damage(map, err) || !array_check(&ranges, err))
		return false;
	array_sort(&ranges, compare_by_unit);
	for (size_t first = 0, end = 0; first < ranges.count; first = end) {
		while (end < ranges.count && ranges.items[end].value == ranges.items[first].value)
			end++;
		if (!walk_unit(map, &ranges.items[first], end - first, visitor, err))
			return false;
	}
	return true;
}
