#include "inspector/dwarf/compact/entry.h"

#include "base/cursor.h"

enum {
	BLOCK_SIZE = 32 << 10,
	/* What a valid file never reaches, as each slot from there on has no value. */
	VALUED_LIMIT = SLOT_BIT(SLOT_DATA_LOCATION),
};

struct decoder {
	struct compact_shapes *shapes;
	struct cursor c, text;
	bool out_of_memory;
};

void compact_shapes_fini(struct compact_shapes *shapes)
{
	ARRAY_FOREACH(block, &shapes->blocks)
		free(*block);
	array_fini(&shapes->blocks);
	array_fini(&shapes->roots);
	key_map_fini(&shapes->positions);
}

const char *compact_shapes_string(const struct compact_shapes *shapes, uint64_t number)
{
	const struct table *offsets = &shapes->tables[SECTION_STRING_OFFSETS];
	struct bytes strings = shapes->sections[SECTION_STRINGS];
	uint64_t offset = table_get(offsets, number, 0);

	return number < offsets->rows && offset < strings.size ? (const char *)strings.data + offset
							       : NULL;
}

/* A zeroed entry; or NULL, and the cursor has failed. */
static struct compact_entry *allocate(struct decoder *decoder, size_t value_count)
{
	struct compact_shapes *shapes = decoder->shapes;
	size_t size = sizeof(struct compact_entry) + value_count * sizeof(union slot_value);

	if (size > shapes->room) {
		uint8_t *block = calloc(1, BLOCK_SIZE);

		array_push(&shapes->blocks, block);
		if (!block || shapes->blocks.failed) {
			free(block);
			decoder->out_of_memory = decoder->c.failed = true;
			return NULL;
		}
		shapes->room = BLOCK_SIZE;
	}
	shapes->room -= size;
	return (void *)(shapes->blocks.items[shapes->blocks.count - 1] + shapes->room);
}

static struct compact_entry *decode_entry(struct decoder *decoder, uint64_t form, unsigned depth,
					  uint64_t *previous);

static struct compact_entry *decode_reference(struct decoder *decoder, unsigned depth)
{
	uint64_t reference = cursor_uleb(&decoder->c);
	enum reference_kind kind = reference % (1 << REFERENCE_BITS);

	if (kind == REFERENCE_ENTRY)
		return decode_entry(decoder, reference >> REFERENCE_BITS, depth + 1,
				    &(uint64_t){ 0 });

	struct compact_entry *link = allocate(decoder, LINK_VALUE_COUNT);
	if (!link)
		return NULL;
	link->values[LINK_REFERENCE].number = reference;
	if (kind == REFERENCE_LATER)
		link->values[LINK_SKIPPED].number = cursor_uleb(&decoder->c);
	return link;
}

static union slot_value decode_value(struct decoder *decoder, enum slot slot, unsigned depth,
				     uint64_t *previous)
{
	union slot_value value = { 0 };

	if (slot < SLOT_TYPE) {
		value.text = slot < SLOT_FILE ? cursor_string(&decoder->text)
					      : compact_shapes_string(decoder->shapes,
								      cursor_uleb(&decoder->c));
		decoder->c.failed |= !value.text;
	} else if (slot < SLOT_MEMBER_LOCATION) {
		value.entry = decode_reference(decoder, depth);
	} else if (slot < SLOT_LINE) {
		value.number = *previous += unzigzag64(cursor_uleb(&decoder->c));
	} else {
		value.number = cursor_uleb(&decoder->c);
	}
	return value;
}

/* What it gives is of no use if the cursor has failed. */
static struct compact_entry *decode_entry(struct decoder *decoder, uint64_t form, unsigned depth,
					  uint64_t *previous)
{
	const struct table *forms = &decoder->shapes->tables[SECTION_FORMS];
	uint64_t tag = table_get(forms, form, FORM_TAG),
		 valued = table_get(forms, form, FORM_VALUED);

	decoder->c.failed |=
		!tag || tag > DW_TAG_hi_user || valued >= VALUED_LIMIT || depth > COMPACT_DEPTH_MAX;

	struct compact_entry *entry =
		decoder->c.failed ? NULL : allocate(decoder, (size_t)__builtin_popcountll(valued));
	if (!entry)
		return NULL;
	entry->tag = (int)tag;
	entry->valued = (uint32_t)valued;
	entry->present = (uint32_t)table_get(forms, form, FORM_PRESENT) & (SLOT_BIT(SLOT_NONE) - 1);
	for (size_t i = 0; valued; i++, valued &= valued - 1)
		entry->values[i] =
			decode_value(decoder, (enum slot)__builtin_ctzll(valued), depth, previous);

	const struct compact_entry **link = &entry->child;
	for (uint64_t last = 0;
	     entry_has(entry, SLOT_CHILDREN) && (form = cursor_uleb(&decoder->c));) {
		struct compact_entry *child = decode_entry(decoder, form, depth + 1, &last);

		*link = child;
		link = child ? &child->sibling : link;
	}
	return entry;
}

static bool decode_group(struct compact_shapes *shapes, uint64_t group, struct error *err)
{
	const struct table *groups = &shapes->tables[SECTION_GROUPS];
	struct decoder decoder = { shapes,
				   cursor_over("shapes", shapes->sections[SECTION_SHAPES], false),
				   cursor_over("text", shapes->sections[SECTION_TEXT], false) };
	uint64_t start = table_get(groups, group, GROUP_SHAPES);
	struct cursor *c = &decoder.c;
	size_t first = shapes->roots.count;

	/* Groups that overlap could take any amount of memory. */
	c->failed = group >= groups->rows || shapes->decoded > c->bytes.size;
	cursor_seek(c, start);
	cursor_seek(&decoder.text, table_get(groups, group, GROUP_TEXT));
	for (uint32_t i = 0; i < shapes->group_size; i++)
		array_push(&shapes->roots,
			   cursor_remaining(c)
				   ? decode_entry(&decoder, cursor_uleb(c), 0, &(uint64_t){ 0 })
				   : NULL);
	shapes->decoded += c->offset > start ? c->offset - start : 0;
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
