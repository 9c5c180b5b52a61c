#include "inspector/dwarf/compact/reader.h"

struct compact_node {
	uint32_t offset, label, shape;
};

static bool pass_on(struct compact_dwarf *dwarf, struct error *err)
{
	if (dwarf->reject)
		dwarf->reject(dwarf->owner, err);
	return false;
}

bool compact_reject(struct compact_dwarf *dwarf, const char *what, struct error *err)
{
	error_set(err, ERR_BAD_INPUT, "%s", what);
	return pass_on(dwarf, err);
}

static bool open_sections(struct compact_dwarf *dwarf, struct cursor *c, struct error *err)
{
	uint64_t group_size = cursor_uleb(c);

	for (size_t i = 0; i < SECTION_FIRST_TABLE; i++)
		if (!packed_blocks_open(&dwarf->streams[i], c, dwarf->zstd, err))
			return false;
	for (size_t i = SECTION_FIRST_TABLE; i < SECTION_COUNT; i++)
		packed_table_open(&dwarf->tables[i], c, COMPACT_COLUMNS * sizeof(uint64_t));
	if (c->failed || !group_size || group_size > COMPACT_GROUP_MAX)
		return compact_reject(dwarf, "its sections are malformed", err);
	dwarf->shapes =
		(struct compact_shapes){ dwarf->streams, dwarf->tables, (uint32_t)group_size };
	dwarf->units = calloc(dwarf->tables[SECTION_UNITS].count + (size_t)1,
			      sizeof(struct compact_unit *));
	return dwarf->units || fail_no_memory(err);
}

bool compact_init(struct compact_dwarf *dwarf, struct bytes file, struct error *err)
{
	struct cursor c = cursor_over("type index", file, false);
	uint64_t format = cursor_uleb(&c), inflated_size = cursor_uleb(&c);

	if (c.failed || format != COMPACT_FORMAT || inflated_size > COMPACT_INFLATED_MAX)
		return compact_reject(dwarf, "it has another format", err);
	if (!(dwarf->zstd = ZSTD_createDCtx()))
		return fail_no_memory(err);
	if (inflated_size) {
		if (!(dwarf->inflated = malloc(inflated_size)))
			return fail_no_memory(err);
		if (ZSTD_decompressDCtx(dwarf->zstd, dwarf->inflated, inflated_size,
					file.data + c.offset,
					cursor_remaining(&c)) != inflated_size)
			return compact_reject(dwarf, "it cannot be inflated", err);
		c = cursor_over(c.name, BYTES(dwarf->inflated, inflated_size), false);
	}

	return open_sections(dwarf, &c, err);
}

static void unload(struct compact_unit *unit)
{
	unit->dwarf->listed -= unit->nodes.count;
	array_fini(&unit->nodes);
	key_map_fini(&unit->labels);
}

void compact_unload(const Dwarf_Die *die)
{
	unload(compact_unit_of(die));
}

void compact_fini(struct compact_dwarf *dwarf)
{
	for (size_t i = 0; dwarf->units && i < dwarf->tables[SECTION_UNITS].count; i++) {
		if (dwarf->units[i])
			unload(dwarf->units[i]);
		free(dwarf->units[i]);
	}
	free(dwarf->units);
	compact_shapes_fini(&dwarf->shapes);
	for (size_t i = 0; i < SECTION_FIRST_TABLE; i++)
		packed_blocks_fini(&dwarf->streams[i]);
	free(dwarf->inflated);
	ZSTD_freeDCtx(dwarf->zstd);
}

static uint64_t fact_of(const struct compact_unit *unit, unsigned column)
{
	return packed_cell(&unit->dwarf->tables[SECTION_UNITS], unit->number, column);
}

static Dwarf_Die die_of(struct compact_unit *unit, const struct compact_entry *entry,
			uint64_t offset)
{
	return (Dwarf_Die){ (void *)entry, NULL, (Dwarf_Abbrev *)unit, (long)offset };
}

Dwarf_Die compact_root_of(const Dwarf_Die *die)
{
	struct compact_unit *unit = compact_unit_of(die);

	return die_of(unit, unit->root, fact_of(unit, UNIT_OFFSET));
}

static bool open_unit(struct compact_dwarf *dwarf, uint64_t number, struct compact_unit **out,
		      struct error *err)
{
	const struct packed_table *units = &dwarf->tables[SECTION_UNITS];
	const struct compact_entry *root;

	if (number >= units->count)
		return compact_reject(dwarf, "a unit is missing", err);
	if ((*out = dwarf->units[number]))
		return true;
	if (!compact_shapes_get(&dwarf->shapes, packed_cell(units, number, UNIT_ROOT_SHAPE), &root,
				err))
		return pass_on(dwarf, err);
	if (!(*out = dwarf->units[number] = malloc(sizeof **out)))
		return fail_no_memory(err);
	**out = (struct compact_unit){ dwarf, (uint32_t)number, root };
	return true;
}

static bool list_nodes(struct compact_unit *unit, struct error *err)
{
	struct compact_dwarf *dwarf = unit->dwarf;

	if (unit->nodes.count)
		return true;

	struct packed_blocks *stream = &dwarf->streams[SECTION_NODES];
	struct cursor c =
		compact_slice(stream, &dwarf->tables[SECTION_UNITS], unit->number, UNIT_NODE_LIST);
	struct compact_node node = { (uint32_t)fact_of(unit, UNIT_OFFSET) };
	uint64_t count = fact_of(unit, UNIT_NODE_COUNT);

	/* Each takes a byte, unless lists overlap, and could then take any amount of memory. */
	if (!range_fits(dwarf->listed, count, stream->size))
		return compact_reject(dwarf, "it has too many nodes", err);
	if (count && !array_extend(&unit->nodes, count))
		return fail_no_memory(err);
	dwarf->listed += count;
	ARRAY_FOREACH(each, &unit->nodes) {
		uint64_t step = cursor_uleb(&c);

		node.offset += (uint32_t)(step >> 1);
		node.label += step & 1 ? 1 : (uint32_t)unzigzag64(cursor_uleb(&c));
		node.shape += step & 1 ? 1 : (uint32_t)unzigzag64(cursor_uleb(&c));
		*each = node;
	}
	if (c.failed)
		unload(unit);
	return !c.failed || compact_reject(dwarf, "a list of nodes is cut short", err);
}

/* Opens the last unit whose column is at most `value`, and lists its nodes. */
static bool search_units(struct compact_dwarf *dwarf, unsigned column, uint64_t value,
			 struct compact_unit **unit, struct error *err)
{
	const struct packed_table *units = &dwarf->tables[SECTION_UNITS];
	uint64_t low = 0;

	for (uint64_t high = units->count; high - low > 1;) {
		uint64_t middle = (low + high) / 2;

		*(packed_cell(units, middle, column) <= value ? &low : &high) = middle;
	}
	return open_unit(dwarf, low, unit, err) && list_nodes(*unit, err);
}

static bool node_at(struct compact_unit *unit, uint64_t position, Dwarf_Die *die, struct error *err)
{
	const struct compact_entry *entry;

	if (position >= unit->nodes.count)
		return compact_reject(unit->dwarf, "a node is missing", err);
	if (!compact_shapes_get(&unit->dwarf->shapes, unit->nodes.items[position].shape, &entry,
				err))
		return pass_on(unit->dwarf, err);
	*die = die_of(unit, entry, unit->nodes.items[position].offset);
	return true;
}

bool compact_shape_die(struct compact_dwarf *dwarf, uint64_t unit, uint64_t shape, Dwarf_Die *die,
		       struct error *err)
{
	const struct compact_entry *entry;
	struct compact_unit *opened;

	if (!open_unit(dwarf, unit, &opened, err))
		return false;
	if (!compact_shapes_get(&dwarf->shapes, shape, &entry, err))
		return pass_on(dwarf, err);
	*die = die_of(opened, entry, fact_of(opened, UNIT_OFFSET));
	return true;
}

bool compact_node_die(struct compact_dwarf *dwarf, uint64_t node, Dwarf_Die *die, struct error *err)
{
	struct compact_unit *unit = dwarf->recent;

	if ((!unit || node - fact_of(unit, UNIT_FIRST_NODE) >= unit->nodes.count) &&
	    !search_units(dwarf, UNIT_FIRST_NODE, node, &unit, err))
		return false;
	dwarf->recent = unit;
	return node_at(unit, node - fact_of(unit, UNIT_FIRST_NODE), die, err);
}

static int by_offset(const void *left, const void *right)
{
	const struct compact_node *a = left, *b = right;

	return COMPARE(a->offset, b->offset);
}

bool compact_find(struct compact_dwarf *dwarf, uint64_t offset, Dwarf_Die *die, struct error *err)
{
	struct compact_node key = { (uint32_t)offset };
	struct compact_unit *unit;

	*die = (Dwarf_Die){ 0 };
	if (!search_units(dwarf, UNIT_OFFSET, offset, &unit, err))
		return false;

	const struct compact_node *node = array_search(&unit->nodes, &key, by_offset);
	return !node || node->offset != offset ||
	       node_at(unit, (uint64_t)(node - unit->nodes.items), die, err);
}

static uint64_t label_key(uint32_t label, uint32_t skipped)
{
	return (uint64_t)skipped << 32 | label | UINT64_C(1) << 63;
}

static bool map_labels(struct compact_unit *unit, struct error *err)
{
	SCOPED(key_map_fini) struct key_map repeats = { 0 };
	SCOPED(key_map_fini) struct key_map labels = { 0 };

	if (!list_nodes(unit, err))
		return false;
	for (size_t i = 0; i < unit->nodes.count; i++) {
		uint32_t label = unit->nodes.items[i].label;
		uint64_t key = label_key(label, 0);

		if (key_map_find(&labels, key)) {
			const uint64_t *known = key_map_find(&repeats, key);
			uint32_t skipped = known ? (uint32_t)*known + 1 : 1;

			if (!key_map_put(&repeats, key, skipped, err))
				return false;
			key = label_key(label, skipped);
		}
		if (!key_map_put(&labels, key, i, err))
			return false;
	}
	unit->labels = labels;
	labels = (struct key_map){ 0 };
	return true;
}

bool compact_follow(const Dwarf_Die *from, enum slot slot, Dwarf_Die *to, struct error *err)
{
	const union slot_value *value = entry_value(compact_entry_of(from), slot);
	struct compact_unit *unit = compact_unit_of(from);

	if (!value || value->entry->tag) {
		*to = value ? die_of(unit, value->entry, compact_offset_of(from))
			    : (Dwarf_Die){ 0 };
		return true;
	}

	const union slot_value *link = value->entry->values;
	uint64_t number = link[LINK_REFERENCE].number >> REFERENCE_BITS;
	if (link[LINK_REFERENCE].number % (1 << REFERENCE_BITS) == REFERENCE_NODE)
		return compact_node_die(unit->dwarf, number, to, err);
	if (!unit->labels.count && !map_labels(unit, err))
		return false;

	const uint64_t *position = key_map_find(
		&unit->labels, label_key((uint32_t)number, (uint32_t)link[LINK_SKIPPED].number));
	return node_at(unit, position ? *position : UINT64_MAX, to, err);
}
