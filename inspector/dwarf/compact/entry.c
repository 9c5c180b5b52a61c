#include "inspector/dwarf/compact/entry.h"

enum {
	ARENA_SIZE = 32 << 10,
	/* What a valid file never reaches, as each slot from there on has no value. */
	VALUED_LIMIT = SLOT_BIT(SLOT_DATA_LOCATION),
};

struct decoder {
	struct compact_shapes *shapes;
	struct cursor c, text;
	bool out_of_memory;
};

/* What an entry's values are relative to. */
struct siblings {
	uint64_t number;
	const char *name;
};

void compact_shapes_fini(struct compact_shapes *shapes)
{
	ARRAY_FOREACH(block, &shapes->blocks)
		free(*block);
	array_fini(&shapes->blocks);
	array_fini(&shapes->roots);
	key_map_fini(&shapes->positions);
}

struct cursor compact_slice(struct packed_blocks *stream, const struct packed_table *table,
			    uint64_t row, unsigned column)
{
	uint64_t start = packed_cell(table, row, column);
	uint64_t end = row + 1 < table->count ? packed_cell(table, row + 1, column) : stream->size;
	const uint8_t *data = row < table->count && start < end
				      ? packed_blocks_read(stream, start, end - start)
				      : NULL;
	struct cursor c = cursor_over("type index", BYTES(data, data ? end - start : 0), false);

	c.failed = row >= table->count || (!data && start != end);
	return c;
}

const char *compact_shapes_string(const struct compact_shapes *shapes, uint64_t number)
{
	const struct packed_table *offsets = &shapes->tables[SECTION_STRING_OFFSETS];

	return number < offsets->count ? packed_blocks_string(&shapes->streams[SECTION_STRINGS],
							      packed_cell(offsets, number, 0))
				       : NULL;
}

/* Zeroed; or NULL, and the cursor has failed. `size` is small, and a multiple of 8. */
static void *allocate(struct decoder *decoder, size_t size)
{
	struct compact_shapes *shapes = decoder->shapes;

	if (size > shapes->room) {
		uint8_t *block = calloc(1, ARENA_SIZE);

		array_push(&shapes->blocks, block);
		if (!block || shapes->blocks.failed) {
			free(block);
			decoder->out_of_memory = decoder->c.failed = true;
			return NULL;
		}
		shapes->room = ARENA_SIZE;
	}
	shapes->room -= size;
	return shapes->blocks.items[shapes->blocks.count - 1] + shapes->room;
}

static struct compact_entry *allocate_entry(struct decoder *decoder, size_t value_count)
{
	return allocate(decoder,
			sizeof(struct compact_entry) + value_count * sizeof(union slot_value));
}

static const char *decode_name(struct decoder *decoder, const char *last)
{
	const char *name = cursor_string(&decoder->text);
	size_t shared = name ? (uint8_t)*name - 1U : SIZE_MAX;

	if (shared > PREFIX_MAX)
		return name;
	if (!shared)
		return name + 1;

	size_t rest = strlen(name + 1);
	bool is_valid =
		last && strnlen(last, shared) == shared && shared + rest <= PREFIXED_NAME_MAX;
	char *whole = is_valid ? allocate(decoder, align_up(shared + rest + 1, 8)) : NULL;
	if (whole)
		memcpy(mempcpy(whole, last, shared), name + 1, rest);
	return whole;
}

static struct compact_entry *decode_entry(struct decoder *decoder, uint64_t form, unsigned depth,
					  struct siblings *siblings);

static struct compact_entry *decode_reference(struct decoder *decoder, unsigned depth)
{
	uint64_t reference = cursor_uleb(&decoder->c);
	enum reference_kind kind = reference % (1 << REFERENCE_BITS);

	if (kind == REFERENCE_ENTRY)
		return decode_entry(decoder, reference >> REFERENCE_BITS, depth + 1,
				    &(struct siblings){ 0 });

	struct compact_entry *link = allocate_entry(decoder, LINK_VALUE_COUNT);
	if (!link)
		return NULL;
	link->values[LINK_REFERENCE].number = reference;
	if (kind == REFERENCE_LATER)
		link->values[LINK_SKIPPED].number = cursor_uleb(&decoder->c);
	return link;
}

static union slot_value decode_value(struct decoder *decoder, enum slot slot, unsigned depth,
				     struct siblings *siblings)
{
	union slot_value value = { 0 };

	if (slot < SLOT_FILE) {
		value.text = siblings->name = decode_name(decoder, siblings->name);
		decoder->c.failed |= !value.text;
	} else if (slot < SLOT_MEMBER_LOCATION) {
		value.text = compact_shapes_string(decoder->shapes, cursor_uleb(&decoder->c));
		decoder->c.failed |= !value.text;
	} else if (slot < SLOT_TYPE) {
		value.number = siblings->number += unzigzag64(cursor_uleb(&decoder->c));
	} else if (slot < SLOT_LINE) {
		value.entry = decode_reference(decoder, depth);
	} else {
		value.number = cursor_uleb(&decoder->c);
	}
	return value;
}

/* What it gives is of no use if the cursor has failed. */
static struct compact_entry *decode_entry(struct decoder *decoder, uint64_t form, unsigned depth,
					  struct siblings *siblings)
{
	const struct packed_table *forms = &decoder->shapes->tables[SECTION_FORMS];
	uint64_t tag = form < forms->count ? packed_cell(forms, form, FORM_TAG) : 0,
		 valued = packed_cell(forms, form, FORM_VALUED);

	decoder->c.failed |=
		!tag || tag > DW_TAG_hi_user || valued >= VALUED_LIMIT || depth > COMPACT_DEPTH_MAX;

	struct compact_entry *entry =
		decoder->c.failed ? NULL
				  : allocate_entry(decoder, (size_t)__builtin_popcountll(valued));
	if (!entry)
		return NULL;
	entry->tag = (int)tag;
	entry->is_root = !depth;
	entry->valued = (uint32_t)valued;
	entry->present =
		(uint32_t)packed_cell(forms, form, FORM_PRESENT) & (SLOT_BIT(SLOT_NONE) - 1);
	for (size_t i = 0; valued; i++, valued &= valued - 1)
		entry->values[i] =
			decode_value(decoder, (enum slot)__builtin_ctzll(valued), depth, siblings);

	const struct compact_entry **link = &entry->child;
	struct siblings children = { 0 };
	while (entry_has(entry, SLOT_CHILDREN) && (form = cursor_uleb(&decoder->c))) {
		struct compact_entry *child = decode_entry(decoder, form, depth + 1, &children);

		*link = child;
		link = child ? &child->sibling : link;
	}
	return entry;
}

static bool decode_group(struct compact_shapes *shapes, uint64_t group, struct error *err)
{
	const struct packed_table *groups = &shapes->tables[SECTION_GROUPS];
	struct decoder decoder = {
		shapes,
		compact_slice(&shapes->streams[SECTION_SHAPES], groups, group, GROUP_SHAPES),
		compact_slice(&shapes->streams[SECTION_TEXT], groups, group, GROUP_TEXT)
	};
	struct cursor *c = &decoder.c;
	size_t first = shapes->roots.count;

	/* Groups that overlap could take any amount of memory. */
	c->failed |= shapes->decoded > shapes->streams[SECTION_SHAPES].size;
	for (uint32_t i = 0; i < shapes->group_size; i++)
		array_push(&shapes->roots, cursor_remaining(c)
						   ? decode_entry(&decoder, cursor_uleb(c), 0,
								  &(struct siblings){ 0 })
						   : NULL);
	shapes->decoded += c->offset;
	if (decoder.out_of_memory || shapes->roots.failed)
		return fail_no_memory(err);
	return c->failed ? cursor_error(c, err, "malformed entry")
			 : key_map_put(&shapes->positions, group + 1, first, err);
}

bool compact_shapes_get(struct compact_shapes *shapes, uint64_t shape,
			const struct compact_entry **root, struct error *err)
{
	uint64_t group = (uint32_t)shape / shapes->group_size;
	const uint64_t *known = key_map_find(&shapes->positions, group + 1);
	size_t first = known ? *known : shapes->roots.count;

	if (!known && !decode_group(shapes, group, err))
		return false;
	*root = shapes->roots.items[first + (uint32_t)shape % shapes->group_size];
	return *root || fail(err, ERR_BAD_INPUT, "a shape is missing");
}
