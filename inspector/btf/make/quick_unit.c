#include "inspector/btf/make/quick_unit.h"

enum {
	UNIT_SIZE_MAX = 64 << 20,
	STEPS_PER_BYTE = 8,
};

/* A type that something refers to. */
struct quick_type {
	uint64_t hash;
	uint32_t first_target, target_count;
};

#define NUMBERS                                                                                    \
	(FIELD_BIT(SLOT_BYTE_SIZE) | FIELD_BIT(SLOT_ENCODING) | FIELD_BIT(SLOT_MEMBER_LOCATION) |  \
	 FIELD_BIT(SLOT_DATA_BIT_OFFSET) | FIELD_BIT(SLOT_BIT_SIZE) | FIELD_BIT(SLOT_BIT_OFFSET) | \
	 FIELD_BIT(SLOT_CONST_VALUE) | FIELD_BIT(SLOT_ELEMENT_COUNT) |                             \
	 FIELD_BIT(SLOT_LOWER_BOUND) | FIELD_BIT(SLOT_UPPER_BOUND))
#define UNUSUAL                                                                                    \
	(FIELD_BIT(FIELD_ABSTRACT_ORIGIN) | FIELD_BIT(FIELD_SPECIFICATION) |                       \
	 FIELD_BIT(FIELD_SIGNATURE))
#define WANTED (NUMBERS | FIELD_BIT(SLOT_NAME) | FIELD_BIT(SLOT_TYPE) | FIELD_BIT(SLOT_DECLARATION))

/* Each function that gives a hash gives 0 for what it cannot vouch for. */
static uint64_t hash_target(struct quick_unit *unit, uint64_t offset, unsigned depth);

void quick_unit_fini(struct quick_unit *unit)
{
	raw_unit_fini(&unit->raw);
	array_fini(&unit->targets);
	array_fini(&unit->type_at);
	array_fini(&unit->types);
	array_fini(&unit->type_targets);
}

bool quick_unit_open(struct quick_unit *unit, Dwarf_Die *root,
		     const struct debug_sections *sections)
{
	struct error ignored;

	raw_unit_fini(&unit->raw);
	unit->cu = NULL;
	unit->type_at.count = unit->types.count = unit->type_targets.count = 0;
	if (!raw_unit_init(&unit->raw, root, sections, sections->str_offsets, &ignored))
		return false;

	size_t size = unit->raw.dies.bytes.size - unit->raw.header.offset;
	if (size > UNIT_SIZE_MAX || !array_extend(&unit->type_at, size))
		return false;
	memset(unit->type_at.items, 0, array_bytes(&unit->type_at).size);
	unit->steps_left = STEPS_PER_BYTE * (int64_t)size;
	unit->cu = root->cu;
	return true;
}

Dwarf_Die quick_unit_die(const struct quick_unit *unit, uint32_t offset)
{
	return (Dwarf_Die){ (void *)(unit->raw.dies.bytes.data + unit->raw.header.offset + offset),
			    unit->cu };
}

/* As shape_is_node(). */
static bool is_node(uint64_t tag, bool has_name)
{
	return tag == DW_TAG_base_type || tag == DW_TAG_enumeration_type ||
	       (has_name && (tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
			     tag == DW_TAG_typedef));
}

static bool is_worth_a_visit(const struct quick_unit *unit, const struct die_plan *plan)
{
	uint64_t tag = plan->entry->tag;

	if (plan->fields & FIELD_BIT(SLOT_DECLARATION))
		return tag == DW_TAG_variable && unit->visits_declared_variables;
	return tag == DW_TAG_variable ? plan->fields & FIELD_BIT(FIELD_STORAGE)
				      : tag == DW_TAG_subprogram || tag == DW_TAG_imported_unit ||
						is_node(tag, plan->fields & FIELD_BIT(SLOT_NAME));
}

bool quick_unit_walk(struct quick_unit *unit, walk_visitor *visit, void *context, struct error *err)
{
	struct cursor c = unit->raw.dies;
	size_t depth = 0;

	do {
		Dwarf_Die die =
			quick_unit_die(unit, (uint32_t)(c.offset - unit->raw.header.offset));
		const struct die_plan *plan = raw_unit_next(&unit->raw, &c);

		if (!plan) {
			depth--;
			continue;
		}
		raw_unit_skip(&unit->raw, plan, &c);
		depth += plan->entry->has_children;
		if (!c.failed && is_worth_a_visit(unit, plan) &&
		    !visit(context, &(struct walk_step){ &die, (int)plan->entry->tag }, err))
			return false;
	} while (depth && cursor_remaining(&c));
	return !c.failed || cursor_error(&c, err, "malformed entry");
}

static bool read_die(struct quick_unit *unit, const struct die_plan *plan, struct cursor *c,
		     struct raw_die *die)
{
	struct error ignored;

	return plan && !(plan->fields & UNUSUAL) && --unit->steps_left >= 0 &&
	       raw_unit_read(&unit->raw, plan, c, WANTED, die, &ignored) &&
	       !(die->present & ~die->valued & NUMBERS) &&
	       (!raw_die_has(die, SLOT_BIT_OFFSET) || raw_die_has(die, SLOT_BYTE_SIZE));
}

static uint64_t hash_name(const struct raw_die *die, const uint64_t *words, size_t count)
{
	uint64_t hash = hash_bytes(0, BYTES(words, count * sizeof *words));

	return raw_die_has_value(die, SLOT_NAME) ? hash_text(hash, die->values[SLOT_NAME].text)
						 : hash;
}

/* Folds in the DIE's attributes and its type. An index's or an enum's is not part of a shape. */
static uint64_t hash_attributes(struct quick_unit *unit, uint64_t hash, const struct raw_die *die,
				unsigned depth)
{
	uint64_t words[5 + FIELD_COUNT];
	size_t count = 0;

	words[count++] = hash;
	words[count++] = (uint64_t)die->tag;
	words[count++] = die->present;
	words[count++] = die->valued;
	for (uint64_t rest = die->valued & NUMBERS; rest; rest &= rest - 1)
		words[count++] = die->values[__builtin_ctzll(rest)].number;
	if (raw_die_has_value(die, SLOT_TYPE) && die->tag != DW_TAG_subrange_type &&
	    die->tag != DW_TAG_enumeration_type) {
		words[count] = hash_target(unit, die->values[SLOT_TYPE].number, depth + 1);
		if (!words[count++])
			return 0;
	}
	return hash_name(die, words, count);
}

/* clang defines a member's type among the members. */
static void skip_nested_type(struct quick_unit *unit, const struct die_plan *plan, struct cursor *c)
{
	for (size_t depth = 0; !c->failed; plan = raw_unit_next(&unit->raw, c)) {
		if (plan)
			raw_unit_skip(&unit->raw, plan, c);
		depth = plan ? depth + plan->entry->has_children : depth - 1;
		c->failed |= --unit->steps_left < 0;
		if (!depth)
			return;
	}
}

static uint64_t hash_tree(struct quick_unit *unit, const struct raw_die *die, struct cursor *c,
			  unsigned depth)
{
	uint64_t hash = hash_attributes(unit, 0, die, depth);
	const struct die_plan *plan;
	struct raw_die child;

	while (hash && die->has_children && (plan = raw_unit_next(&unit->raw, c))) {
		uint64_t tag = plan->entry->tag;

		if (tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
		    tag == DW_TAG_enumeration_type)
			skip_nested_type(unit, plan, c);
		else if (tag < DW_TAG_lo_user && !plan->entry->has_children &&
			 read_die(unit, plan, c, &child))
			hash = hash_attributes(unit, hash, &child, depth);
		else
			return 0;
	}
	return c->failed ? 0 : hash;
}

static bool read_die_at(struct quick_unit *unit, uint64_t offset, struct cursor *c,
			struct raw_die *die)
{
	*c = unit->raw.dies;
	cursor_seek(c, offset);
	return read_die(unit, raw_unit_next(&unit->raw, c), c, die);
}

static uint64_t hash_new_target(struct quick_unit *unit, uint64_t offset, uint32_t place,
				unsigned depth)
{
	size_t first = unit->targets.count;
	struct quick_type type;
	struct raw_die die;
	struct cursor c;

	if (depth > DIE_DEPTH_MAX || !read_die_at(unit, offset, &c, &die))
		return 0;
	if (is_node((uint64_t)die.tag, raw_die_has_value(&die, SLOT_NAME))) {
		array_push(&unit->targets, place);
		type.hash = hash_name(&die, &(uint64_t){ (uint64_t)die.tag }, 1);
	} else if (!(type.hash = hash_tree(unit, &die, &c, depth))) {
		return 0;
	}
	type.first_target = (uint32_t)unit->type_targets.count;
	type.target_count = (uint32_t)(unit->targets.count - first);
	unit->steps_left -= type.target_count;
	for (size_t i = first; unit->targets.items && i < unit->targets.count; i++)
		array_push(&unit->type_targets, unit->targets.items[i]);
	array_push(&unit->types, type);
	if (unit->types.failed || unit->type_targets.failed || unit->targets.failed)
		return 0;
	unit->type_at.items[place] = (uint32_t)unit->types.count;
	return type.hash;
}

static uint64_t hash_target(struct quick_unit *unit, uint64_t offset, unsigned depth)
{
	uint64_t place = offset - unit->raw.header.offset;

	if (offset < unit->raw.header.first_die || place >= unit->type_at.count)
		return 0;
	if (!unit->type_at.items[place])
		return hash_new_target(unit, offset, (uint32_t)place, depth);

	const struct quick_type *type = &unit->types.items[unit->type_at.items[place] - 1];
	if ((unit->steps_left -= type->target_count) < 0)
		return 0;
	for (uint32_t i = 0; i < type->target_count; i++)
		array_push(&unit->targets, unit->type_targets.items[type->first_target + i]);
	return type->hash;
}

uint64_t quick_unit_fingerprint(struct quick_unit *unit, const Dwarf_Die *node)
{
	struct raw_die die;
	struct cursor c;

	unit->targets.count = 0;
	if (node->cu != unit->cu ||
	    !read_die_at(unit, (uint64_t)((const uint8_t *)node->addr - unit->raw.dies.bytes.data),
			 &c, &die))
		return 0;

	uint64_t hash = hash_tree(unit, &die, &c, 0);
	return unit->targets.failed ? 0 : hash;
}
