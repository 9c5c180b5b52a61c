#include "inspector/types/writer/encoder.h"

#include "base/text.h"
#include "inspector/dwarf/enumerators.h"
#include "inspector/dwarf/member.h"

enum {
	ORIGINS_MAX = 16,
	TEXT_PER_STEP = 16,
	PREFIX_MIN = 3,
	SHAPE_SIZE_MAX = 64 << 20,
};

#define BIT(slot) FIELD_BIT(SLOT_##slot)
#define ORIGIN_FIELDS (FIELD_BIT(FIELD_ABSTRACT_ORIGIN) | FIELD_BIT(FIELD_SPECIFICATION))
#define SOURCE_FIELDS (BIT(FILE) | BIT(LINE))
#define LINKAGE_FIELDS (BIT(LINKAGE_NAME) | FIELD_BIT(FIELD_MIPS_LINKAGE_NAME))
/* A symbol has no others, and these are the ones that a DIE takes from its origins. */
#define SYMBOL_FIELDS (BIT(NAME) | BIT(TYPE) | BIT(EXTERNAL) | LINKAGE_FIELDS | SOURCE_FIELDS)
#define UNIT_FIELDS (BIT(NAME) | BIT(COMP_DIR) | BIT(PRODUCER) | BIT(LANGUAGE))
#define TYPE_FIELDS                                                                                \
	(BIT(NAME) | BIT(TYPE) | BIT(CONTAINING_TYPE) | BIT(BYTE_SIZE) | BIT(ENCODING) |           \
	 BIT(ALIGNMENT) | BIT(DECLARATION) | BIT(VECTOR) | BIT(DATA_LOCATION) |                    \
	 BIT(CALLING_CONVENTION))

/* What is kept of a child; 0 if no question reads such a child. */
static uint64_t fields_of_child(const struct die_plan *plan)
{
	switch (plan->entry->tag) {
	case DW_TAG_member:
	case DW_TAG_inheritance:
		if (plan->entry->tag == DW_TAG_member && plan->fields & BIT(DECLARATION))
			return 0;
		return BIT(NAME) | BIT(TYPE) | BIT(MEMBER_LOCATION) | BIT(DATA_BIT_OFFSET) |
		       BIT(BYTE_SIZE) | BIT(ALIGNMENT) | BIT(BIT_SIZE) | BIT(BIT_OFFSET) |
		       BIT(ARTIFICIAL);
	case DW_TAG_enumerator:
		return BIT(NAME) | BIT(CONST_VALUE);
	case DW_TAG_subrange_type:
		return BIT(ELEMENT_COUNT) | BIT(LOWER_BOUND) | BIT(UPPER_BOUND);
	case DW_TAG_formal_parameter:
		return BIT(NAME) | BIT(TYPE);
	case DW_TAG_unspecified_parameters:
	case DW_TAG_GNU_formal_parameter_pack:
	case DW_TAG_variant_part:
	case DW_TAG_variant:
		return BIT(CHILDREN);
	default:
		return 0;
	}
}

static bool take_steps(struct encoder *encoder, size_t count)
{
	encoder->steps_left -= (int64_t)count;
	return encoder->steps_left >= 0 ||
	       fail(encoder->err, ERR_LIMIT, "its types unfold absurdly far");
}

static void set_value(struct raw_die *die, enum slot slot, union slot_value value)
{
	die->present |= FIELD_BIT(slot);
	die->valued |= FIELD_BIT(slot);
	die->values[slot] = value;
}

static bool is_in_unit(const struct raw_unit *unit, uint64_t offset)
{
	return offset >= unit->header.first_die && offset < unit->dies.bytes.size;
}

/* For the little that is left to libdw. */
static bool real_die(struct encoder *encoder, const struct raw_die *die, Dwarf_Die *real)
{
	return dwarf_offdie(encoder->survey->index->dwarf, die->offset, real) ||
	       fail(encoder->err, ERR_BAD_INPUT, "DWARF: %s", dwarf_errmsg(-1));
}

/* Replaces the number of the DIE's file with that of its path, spelled as die_source() does. */
static bool name_file(struct encoder *encoder, struct raw_die *die)
{
	struct raw_unit *unit = die->unit;
	const struct line_files *files = &unit->lines.files;
	uint64_t number = die->values[SLOT_FILE].number;

	if (!unit->file_strings) {
		if (!line_table_init_files(&unit->lines, &unit->header, encoder->err))
			return false;
		if (!(unit->file_strings = calloc(files->files.count + 1, sizeof(uint32_t))))
			return fail_no_memory(encoder->err);
	}
	if (number < files->files.count && !unit->file_strings[number]) {
		AUTO_BUFFER struct buffer path = { 0 };

		if (line_files_append_short_path(files, number, &path))
			unit->file_strings[number] =
				1 + shape_store_string(encoder->store, buffer_text(&path));
		if (!buffer_check(&path, encoder->err) ||
		    !take_steps(encoder, path.size / TEXT_PER_STEP))
			return false;
	}
	if (number < files->files.count && unit->file_strings[number])
		die->values[SLOT_FILE].number = unit->file_strings[number] - 1;
	else
		die->valued &= ~BIT(FILE);
	return true;
}

static bool read_own(struct encoder *encoder, struct raw_unit *unit, uint64_t offset,
		     uint64_t wanted, struct raw_die *die)
{
	if (!is_in_unit(unit, offset) &&
	    !survey_open_at(encoder->survey, offset, &unit, encoder->err))
		return false;

	struct cursor c = unit->dies;
	cursor_seek(&c, offset);
	die->offset = offset;

	const struct die_plan *plan = raw_unit_next(unit, &c);
	if (!plan)
		return cursor_error(&c, encoder->err, "no entry");
	return take_steps(encoder, 1) &&
	       raw_unit_read(unit, plan, &c, wanted | ORIGIN_FIELDS, die, encoder->err) &&
	       (!raw_die_has_value(die, SLOT_FILE) || name_file(encoder, die));
}

/* Adds what die_attribute() would find in its origins. */
static bool inherit(struct encoder *encoder, uint64_t wanted, struct raw_die *die)
{
	const struct raw_die *last = die;
	struct raw_die origin;

	for (unsigned i = 0; last->present & ORIGIN_FIELDS; i++, last = &origin) {
		uint64_t missing = wanted & SYMBOL_FIELDS & ~die->present;
		unsigned link = raw_die_has(last, FIELD_ABSTRACT_ORIGIN) ? FIELD_ABSTRACT_ORIGIN
									 : FIELD_SPECIFICATION;

		if (i == ORIGINS_MAX)
			return fail(encoder->err, ERR_LIMIT, "a DIE has too many origins");
		if (!read_own(encoder, last->unit, last->values[link].number, missing, &origin))
			return false;
		die->present |= origin.present & missing;
		die->valued |= origin.valued & missing;
		for (uint64_t left = origin.valued & missing; left; left &= left - 1)
			die->values[__builtin_ctzll(left)] = origin.values[__builtin_ctzll(left)];
	}
	return true;
}

static bool read_die(struct encoder *encoder, struct raw_unit *unit, uint64_t offset,
		     uint64_t wanted, struct raw_die *die)
{
	return read_own(encoder, unit, offset, wanted, die) && inherit(encoder, wanted, die);
}

/* The names are good as long as `storage`. */
static bool qualify(struct encoder *encoder, struct raw_die *die, struct buffer *storage)
{
	struct scopes *scopes = &encoder->survey->index->scopes;
	const char *short_name, *name;
	Dwarf_Die real;

	if (die->unit->header.is_c || !raw_die_has_value(die, SLOT_NAME))
		return true;
	if (!real_die(encoder, die, &real) ||
	    !scopes_short_name(scopes, &real, &short_name, encoder->err) ||
	    !scopes_name(scopes, &real, storage, &name, encoder->err))
		return false;
	if (short_name && !text_equal(short_name, die->values[SLOT_NAME].text))
		set_value(die, SLOT_SHORT_NAME, (union slot_value){ .text = short_name });
	if (name && name != short_name)
		set_value(die, SLOT_QUALIFIED_NAME, (union slot_value){ .text = name });
	return true;
}

/* An offset that is a program, and a constant that is a block. */
static bool evaluate(struct encoder *encoder, struct raw_die *die)
{
	uint64_t unread = die->present & ~die->valued;
	struct enumerator enumerator;
	uint64_t offset;
	Dwarf_Die real;

	if (!(unread & (BIT(MEMBER_LOCATION) | BIT(CONST_VALUE))))
		return true;
	if (!real_die(encoder, die, &real))
		return false;
	if (unread & BIT(CONST_VALUE)) {
		enumerator_read(&real, false, &enumerator);
		set_value(die, SLOT_CONST_VALUE, (union slot_value){ enumerator.bits });
		die->present |= BIT(WIDE);
	} else if (member_byte_offset(&real, &offset)) {
		set_value(die, SLOT_MEMBER_LOCATION, (union slot_value){ offset });
	}
	return true;
}

/* Where an entry stands in its shape. */
struct nesting {
	unsigned depth;
	unsigned shift;    /* of its form, which may be part of a reference */
	uint64_t previous; /* what the next difference is from */
	const char *name;  /* of the last sibling that had one */
};

static bool write_entry(struct encoder *encoder, struct raw_die *die, struct nesting *nesting);

/* Arrays are alike in all dialects of C, and in a unit that names no language. */
static uint64_t language_of(const struct raw_unit *unit)
{
	return unit->header.is_c ? 0 : unit->language;
}

/* A reader takes these from the unit at hand: the size of a pointer, and what an array is like. */
static bool fits_home(const struct encoder *encoder, const struct raw_die *die)
{
	const struct raw_unit *home = encoder->home, *own = die->unit;

	return own->header.encoding.address_size == home->header.encoding.address_size &&
	       (die->tag != DW_TAG_array_type || language_of(own) == language_of(home));
}

static bool write_reference(struct encoder *encoder, struct raw_unit *unit, uint64_t offset,
			    unsigned depth)
{
	const struct surveyed_node *node = survey_find(encoder->survey, offset);
	struct buffer *out = &encoder->store->shapes;

	if (node && !is_in_unit(encoder->home, offset)) {
		buffer_append_uleb(out, (uint64_t)(node - encoder->survey->nodes.items)
							<< REFERENCE_BITS |
						REFERENCE_NODE);
	} else if (node) {
		buffer_append_uleb(out,
				   (uint64_t)node->label << REFERENCE_BITS |
					   (node->skipped ? REFERENCE_LATER : REFERENCE_LABEL));
		if (node->skipped)
			buffer_append_uleb(out, node->skipped);
	}
	if (node)
		return true;

	AUTO_BUFFER struct buffer storage = { 0 };
	struct raw_die type;

	if (!read_die(encoder, unit, offset, TYPE_FIELDS, &type) ||
	    !qualify(encoder, &type, &storage))
		return false;
	if (type_kind_of_tag(type.tag) != TYPE_NONE || !fits_home(encoder, &type))
		return fail(encoder->err, ERR_UNSUPPORTED, "a type is not where it should be");
	return write_entry(encoder, &type, &(struct nesting){ depth + 1, REFERENCE_BITS });
}

/* The first entry of a shape shares nothing, so that a table can point to its names. */
static bool write_name(struct encoder *encoder, const char *name, struct nesting *nesting)
{
	size_t length = strlen(name), shared = 0;
	const char *last = nesting->depth && length <= PREFIXED_NAME_MAX ? nesting->name : NULL;
	struct buffer *out = &encoder->store->text;

	while (last && shared < PREFIX_MAX && shared < length && name[shared] == last[shared])
		shared++;
	if (shared < PREFIX_MIN)
		shared = 0;
	if (shared || (uint8_t)*name <= PREFIX_MAX + 1)
		buffer_append(out, &(uint8_t){ (uint8_t)(shared + 1) }, 1);
	buffer_append(out, name + shared, length - shared + 1);
	nesting->name = name;
	return take_steps(encoder, length / TEXT_PER_STEP);
}

static bool write_value(struct encoder *encoder, const struct raw_die *die, enum slot slot,
			struct nesting *nesting)
{
	struct shape_store *store = encoder->store;
	union slot_value value = die->values[slot];

	if (slot < SLOT_FILE)
		return write_name(encoder, value.text, nesting);
	if (slot == SLOT_TYPE || slot == SLOT_CONTAINING_TYPE)
		return write_reference(encoder, die->unit, value.number, nesting->depth);
	if (slot == SLOT_COMP_DIR || slot == SLOT_PRODUCER) {
		buffer_append_uleb(&store->shapes, shape_store_string(store, value.text));
		return take_steps(encoder, strlen(value.text) / TEXT_PER_STEP);
	}
	if (slot >= SLOT_MEMBER_LOCATION && slot < SLOT_TYPE) {
		buffer_append_uleb(&store->shapes, zigzag64(value.number - nesting->previous));
		nesting->previous = value.number;
	} else {
		buffer_append_uleb(&store->shapes, value.number);
	}
	return true;
}

/* Takes `c` from the end of the DIE's attributes to its next sibling. */
static bool pass_children(struct encoder *encoder, const struct raw_die *die, struct cursor *c)
{
	if (raw_die_has(die, FIELD_SIBLING)) {
		c->failed |= die->values[FIELD_SIBLING].number < c->offset;
		cursor_seek(c, die->values[FIELD_SIBLING].number);
		return true;
	}
	for (size_t depth = die->has_children; depth && cursor_remaining(c);) {
		const struct die_plan *plan = raw_unit_next(die->unit, c);

		if (!take_steps(encoder, 1))
			return false;
		if (plan)
			raw_unit_skip(die->unit, plan, c);
		depth = plan ? depth + plan->entry->has_children : depth - 1;
	}
	return true;
}

static bool write_children(struct encoder *encoder, const struct raw_die *parent, unsigned depth)
{
	struct nesting nesting = { depth + 1 };
	struct raw_unit *unit = parent->unit;
	struct cursor c = unit->dies;
	struct raw_die child;

	cursor_seek(&c, parent->end);
	while (cursor_remaining(&c)) {
		child.offset = c.offset;

		const struct die_plan *plan = raw_unit_next(unit, &c);
		if (!plan)
			break;

		uint64_t wanted = fields_of_child(plan);
		if (!take_steps(encoder, 1) ||
		    !raw_unit_read(unit, plan, &c,
				   wanted | FIELD_BIT(FIELD_SIBLING) | (wanted ? ORIGIN_FIELDS : 0),
				   &child, encoder->err) ||
		    !pass_children(encoder, &child, &c))
			return false;
		child.has_children &= wanted == BIT(CHILDREN);
		if (wanted && (!inherit(encoder, wanted, &child) || !evaluate(encoder, &child) ||
			       !write_entry(encoder, &child, &nesting)))
			return false;
	}
	buffer_append_uleb(&encoder->store->shapes, 0);
	return !c.failed || cursor_error(&c, encoder->err, "malformed entry");
}

static bool write_entry(struct encoder *encoder, struct raw_die *die, struct nesting *nesting)
{
	struct shape_store *store = encoder->store;
	uint32_t present =
		(uint32_t)die->present | (die->has_children ? SLOT_BIT(SLOT_CHILDREN) : 0);
	uint32_t valued = (uint32_t)die->valued;

	if (nesting->depth > COMPACT_DEPTH_MAX || shape_store_pending(store) > SHAPE_SIZE_MAX)
		return fail(encoder->err, ERR_LIMIT, "a type is cyclic, or too large");
	buffer_append_uleb(&store->shapes,
			   (uint64_t)shape_store_form(store, die->tag, present, valued)
				   << nesting->shift);
	for (; valued; valued &= valued - 1)
		if (!write_value(encoder, die, (enum slot)__builtin_ctz(valued), nesting))
			return false;
	return !die->has_children || write_children(encoder, die, nesting->depth);
}

/* An optimised instance may have lost parameters, or have them in another order. */
static bool take_signature(struct encoder *encoder, struct raw_die *function)
{
	struct raw_die origin = *function;

	for (unsigned i = 0; raw_die_has(&origin, FIELD_ABSTRACT_ORIGIN); i++)
		if (i == ORIGINS_MAX ||
		    !read_die(encoder, origin.unit, origin.values[FIELD_ABSTRACT_ORIGIN].number,
			      BIT(TYPE), &origin) ||
		    origin.tag != DW_TAG_subprogram)
			return fail(encoder->err, ERR_BAD_INPUT, "a function has no valid origin");
	function->present = (function->present & ~BIT(TYPE)) | (origin.present & BIT(TYPE));
	function->valued = (function->valued & ~BIT(TYPE)) | (origin.valued & BIT(TYPE));
	function->values[SLOT_TYPE] = origin.values[SLOT_TYPE];
	function->unit = origin.unit;
	function->end = origin.end;
	function->has_children = origin.has_children;
	return true;
}

bool encoder_write(struct encoder *encoder, enum shape_kind kind, uint64_t offset, const char *name,
		   uint32_t *shape)
{
	static const uint64_t fields[] = {
		[SHAPE_UNIT] = UNIT_FIELDS,
		[SHAPE_NODE] = TYPE_FIELDS | SOURCE_FIELDS,
		[SHAPE_SYMBOL] = SYMBOL_FIELDS,
	};
	AUTO_BUFFER struct buffer storage = { 0 };
	struct raw_die die;

	if (!read_die(encoder, encoder->home, offset, fields[kind], &die) ||
	    (kind == SHAPE_NODE && !qualify(encoder, &die, &storage)))
		return false;
	if (kind == SHAPE_SYMBOL)
		set_value(&die, SLOT_NAME, (union slot_value){ .text = name });
	if (!raw_die_has_value(&die, SLOT_LINKAGE_NAME) &&
	    raw_die_has_value(&die, FIELD_MIPS_LINKAGE_NAME))
		set_value(&die, SLOT_LINKAGE_NAME, die.values[FIELD_MIPS_LINKAGE_NAME]);
	if (kind == SHAPE_SYMBOL && die.tag == DW_TAG_subprogram) {
		if (!take_signature(encoder, &die))
			return false;
	} else if (kind != SHAPE_NODE) {
		die.has_children = false;
	}
	return write_entry(encoder, &die, &(struct nesting){ 0 }) &&
	       shape_store_keep(encoder->store, shape, encoder->err);
}

bool encoder_write_stand_in(struct encoder *encoder, struct definition *function)
{
	struct raw_die die = { .tag = DW_TAG_subprogram,
			       .present = function->is_global ? BIT(EXTERNAL) : 0 };

	set_value(&die, SLOT_NAME, (union slot_value){ .text = function->name });
	if (function->file)
		set_value(&die, SLOT_FILE,
			  (union slot_value){ shape_store_string(encoder->store, function->file) });
	if (function->line)
		set_value(&die, SLOT_LINE, (union slot_value){ function->line });
	return write_entry(encoder, &die, &(struct nesting){ 0 }) &&
	       shape_store_keep(encoder->store, &function->shape, encoder->err);
}
