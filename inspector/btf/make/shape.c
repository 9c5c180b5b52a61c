#include "inspector/btf/make/shape.h"

#include "base/text.h"
#include "inspector/dwarf/enumerators.h"
#include "inspector/dwarf/member.h"

enum {
	TAG_LLVM_ANNOTATION = 0x6000,
	TYPE_TAGS_MAX = 16,
	BIT_FIELD_OFFSET_MAX = 0xffffff, /* of any member of a struct that has bit fields */
};

static bool read_type_of(struct shape_reader *reader, Dwarf_Die *user, unsigned depth,
			 struct error *err);

void shape_reader_fini(struct shape_reader *reader)
{
	array_fini(&reader->parts);
	array_fini(&reader->targets);
}

uint64_t part_hash(uint64_t hash, const struct part *part)
{
	const uint64_t words[] = { hash, part->value,
				   (uint64_t)part->field_count << 32 |
					   (uint64_t)part->tag_count << 16 |
					   (uint64_t)part->kind << 8 | part->detail };

	hash = hash_bytes(0, BYTES_OF(words));
	return part->name ? hash_text(hash, part->name) : hash;
}

static uint8_t kind_of_tag(int tag)
{
	switch (tag) {
		/* clang-format off */
	case DW_TAG_base_type: return BTF_KIND_INT;
	case DW_TAG_pointer_type: return BTF_KIND_PTR;
	case DW_TAG_array_type: return BTF_KIND_ARRAY;
	case DW_TAG_structure_type: return BTF_KIND_STRUCT;
	case DW_TAG_union_type: return BTF_KIND_UNION;
	case DW_TAG_enumeration_type: return BTF_KIND_ENUM;
	case DW_TAG_typedef: return BTF_KIND_TYPEDEF;
	case DW_TAG_volatile_type: return BTF_KIND_VOLATILE;
	case DW_TAG_const_type: return BTF_KIND_CONST;
	case DW_TAG_restrict_type: return BTF_KIND_RESTRICT;
	case DW_TAG_subroutine_type: return BTF_KIND_FUNC_PROTO;
	case DW_TAG_subprogram: return BTF_KIND_FUNC;
	case DW_TAG_variable: return BTF_KIND_VAR;
	default: return BTF_KIND_UNKN;
		/* clang-format on */
	}
}

bool shape_is_node(Dwarf_Die *die, int tag)
{
	return tag == DW_TAG_base_type || tag == DW_TAG_enumeration_type ||
	       ((tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
		 tag == DW_TAG_typedef) &&
		die_name(die));
}

static bool add(struct shape_reader *reader, struct part part, struct error *err)
{
	return array_add(&reader->parts, err, part);
}

static bool take_step(struct shape_reader *reader, struct error *err)
{
	return --reader->steps_left >= 0 ||
	       fail(err, ERR_LIMIT, "its types are too tangled to be put as BTF");
}

/* Adds a part for each of the DIE's annotations of this name, as clang writes them. */
static bool read_annotations(struct shape_reader *reader, Dwarf_Die *die, const char *name,
			     struct part part, struct error *err)
{
	struct children each = children_of(die);

	while (children_next(&each)) {
		if (!take_step(reader, err))
			return false;
		if (each.tag != TAG_LLVM_ANNOTATION || !text_equal(die_name(&each.die) ?: "", name))
			continue;
		part.name = die_text(&each.die, DW_AT_const_value);
		if (part.name && !add(reader, part, err))
			return false;
	}
	return children_check(&each, err);
}

static bool is_field(int tag)
{
	return tag == DW_TAG_member || tag == DW_TAG_formal_parameter;
}

/* Those of the declaration at `head`, and of its fields. */
static bool read_declaration_tags(struct shape_reader *reader, Dwarf_Die *die, size_t head,
				  struct error *err)
{
	struct part tag = { .kind = BTF_KIND_DECL_TAG, .value = UINT64_MAX };
	struct children each = children_of(die);
	size_t first = reader->parts.count;

	if (!read_annotations(reader, die, "btf_decl_tag", tag, err))
		return false;
	while (children_next(&each)) {
		if (!is_field(each.tag))
			continue;
		tag.value++;
		if (!read_annotations(reader, &each.die, "btf_decl_tag", tag, err))
			return false;
	}
	if (reader->parts.count - first > UINT16_MAX)
		return fail_at_die(die, err, "it has too many annotations");
	reader->parts.items[head].tag_count = (uint16_t)(reader->parts.count - first);
	return children_check(&each, err);
}

/* The pointer leads to the last annotation, and the first is nearest to the type. */
static bool read_type_tags(struct shape_reader *reader, Dwarf_Die *pointer, struct error *err)
{
	size_t first = reader->parts.count;

	if (!read_annotations(reader, pointer, "btf_type_tag",
			      (struct part){ .kind = BTF_KIND_TYPE_TAG }, err))
		return false;
	if (reader->parts.count - first > TYPE_TAGS_MAX)
		return fail_at_die(pointer, err, "it has too many annotations");
	for (size_t last = reader->parts.count - 1; first < last; first++, last--) {
		struct part moved = reader->parts.items[first];

		reader->parts.items[first] = reader->parts.items[last];
		reader->parts.items[last] = moved;
	}
	return true;
}

static bool is_power_of_two_up_to(uint64_t number, uint64_t limit)
{
	return number && number <= limit && !(number & (number - 1));
}

/* For a scalar that BTF has no kind for, such as a complex number. */
static bool add_bytes(struct shape_reader *reader, const char *name, uint64_t size,
		      struct error *err)
{
	return (!name || add(reader, (struct part){ name, .kind = BTF_KIND_TYPEDEF }, err)) &&
	       add(reader, (struct part){ .value = size, .kind = BTF_KIND_ARRAY }, err) &&
	       add(reader, (struct part){ "unsigned char", 1, .kind = BTF_KIND_INT }, err);
}

static bool read_size(Dwarf_Die *die, uint64_t *size, struct error *err)
{
	*size = 0;
	die_number(die, DW_AT_byte_size, size);
	return *size <= UINT32_MAX || fail_at_die(die, err, "it is too large for BTF");
}

static bool read_base_type(struct shape_reader *reader, Dwarf_Die *die, struct error *err)
{
	struct part part = { die_name(die), .kind = BTF_KIND_INT };
	uint64_t encoding = 0;

	if (!read_size(die, &part.value, err))
		return false;
	die_number(die, DW_AT_encoding, &encoding);

	bool fits = is_power_of_two_up_to(part.value, 16);
	if (encoding == DW_ATE_float) {
		part.kind = BTF_KIND_FLOAT;
		fits = part.value == 12 || (fits && part.value > 1);
	} else if (encoding == DW_ATE_signed || encoding == DW_ATE_signed_char) {
		part.detail = BTF_INT_SIGNED;
	} else if (encoding == DW_ATE_boolean) {
		part.detail = BTF_INT_BOOL;
	} else {
		fits &= encoding == DW_ATE_unsigned || encoding == DW_ATE_unsigned_char ||
			encoding == DW_ATE_UTF;
	}
	return fits && part.name ? add(reader, part, err)
				 : add_bytes(reader, part.name, part.value, err);
}

static bool enumerator_fits(const struct enumerator *value, uint64_t size)
{
	return *value->name && (size == 8 || (value->negative ? (int64_t)value->bits >= INT32_MIN
							      : value->bits <= UINT32_MAX));
}

static bool read_enum(struct shape_reader *reader, Dwarf_Die *die, struct error *err)
{
	AUTO_ARRAY struct enumerator_array values = { 0 };
	struct part part = { die_name(die), .kind = BTF_KIND_ENUM };

	if (!read_size(die, &part.value, err))
		return false;
	if (!is_power_of_two_up_to(part.value, 8)) {
		reader->is_incomplete = true;
		return add_bytes(reader, part.name, part.value, err);
	}
	if (!enumerators_read(die, &values, err))
		return false;

	bool fits = values.count <= BTF_MAX_VLEN;
	ARRAY_FOREACH(value, &values) {
		fits &= enumerator_fits(value, part.value);
		part.detail |= value->negative;
	}
	reader->is_incomplete |= !fits;
	values.count = fits ? values.count : 0;
	part.field_count = (uint16_t)values.count;
	array_push(&reader->parts, part);
	ARRAY_FOREACH(value, &values)
		array_push(&reader->parts,
			   (struct part){ value->name, value->bits, .kind = PART_FIELD });
	return array_check(&reader->parts, err);
}

/* A struct that BTF cannot hold keeps its name and size, and has no members. */
static bool read_record(struct shape_reader *reader, Dwarf_Die *die, uint8_t kind, unsigned depth,
			struct error *err)
{
	size_t head = reader->parts.count, first_target = reader->targets.count, count = 0;
	struct part part = { die_name(die), .kind = kind };
	struct children each = children_of(die);
	bool fits = true, has_bit_fields = false, is_far = false, may_have_tags = false;

	if (!read_size(die, &part.value, err) || !add(reader, part, err))
		return false;
	while (children_next(&each)) {
		struct member_place place;

		may_have_tags |=
			each.tag == TAG_LLVM_ANNOTATION || dwarf_haschildren(&each.die) > 0;
		if (!take_step(reader, err))
			return false;
		if (each.tag != DW_TAG_member)
			continue;
		if (!member_place(&each.die, &place, err) ||
		    !add(reader,
			 (struct part){ die_name(&each.die), place.bit_offset, .kind = PART_FIELD,
					.detail = (uint8_t)place.bit_size },
			 err) ||
		    !read_type_of(reader, &each.die, depth, err))
			return false;
		fits &= ++count <= BTF_MAX_VLEN && place.fixed && place.bit_size <= UINT8_MAX &&
			place.bit_offset <= (kind == BTF_KIND_UNION ? 0 : UINT32_MAX) &&
			(place.bit_size || place.bit_offset % 8 == 0);
		has_bit_fields |= place.bit_size != 0;
		is_far |= place.bit_offset > BIT_FIELD_OFFSET_MAX;
	}
	if (!children_check(&each, err))
		return false;
	if (!fits || (has_bit_fields && is_far)) {
		reader->parts.count = head + 1;
		reader->targets.count = first_target;
		return reader->is_incomplete = true;
	}
	reader->parts.items[head].field_count = (uint16_t)count;
	return !may_have_tags || read_declaration_tags(reader, die, head, err);
}

/* As in pahole's BTF, all dimensions make one, unless the reader keeps them. */
static bool read_array(struct shape_reader *reader, Dwarf_Die *die, unsigned *depth,
		       struct error *err)
{
	struct part part = { .value = 1, .kind = BTF_KIND_ARRAY };
	struct children each = children_of(die);
	unsigned dimensions = 0;

	while (children_next(&each)) {
		uint64_t count;

		if (!take_step(reader, err))
			return false;
		if (each.tag != DW_TAG_subrange_type)
			continue;
		if (!subrange_count(&each.die, &count))
			count = 0;
		if (reader->keeps_dimensions && dimensions++) {
			if (++*depth > DIE_DEPTH_MAX)
				return fail_too_deep(die, err);
			if (!add(reader, part, err))
				return false;
			part.value = 1;
		}
		if (__builtin_mul_overflow(part.value, count, &part.value) ||
		    part.value > UINT32_MAX)
			return fail_at_die(die, err, "it is too large for BTF");
	}
	return children_check(&each, err) && add(reader, part, err);
}

static bool read_prototype(struct shape_reader *reader, Dwarf_Die *die, unsigned depth,
			   struct error *err)
{
	struct children each = children_of(die);
	size_t head = reader->parts.count, count = 0;

	if (!add(reader, (struct part){ .kind = BTF_KIND_FUNC_PROTO }, err) ||
	    !read_type_of(reader, die, depth, err))
		return false;
	while (children_next(&each)) {
		if (!take_step(reader, err))
			return false;
		/* The "..." has neither a name nor a type, here as in BTF. */
		if (each.tag != DW_TAG_formal_parameter &&
		    each.tag != DW_TAG_unspecified_parameters)
			continue;
		if (++count > BTF_MAX_VLEN)
			return fail_at_die(die, err, "it has too many parameters for BTF");
		if (!add(reader, (struct part){ die_name(&each.die), .kind = PART_FIELD }, err) ||
		    !read_type_of(reader, &each.die, depth, err))
			return false;
	}
	reader->parts.items[head].field_count = (uint16_t)count;
	return children_check(&each, err);
}

static bool read_declaration(struct shape_reader *reader, Dwarf_Die *die, uint8_t kind,
			     struct error *err)
{
	Dwarf_Attribute external;
	bool is_global = kind == BTF_KIND_VAR && die_attribute(die, DW_AT_external, &external);

	return add(reader, (struct part){ die_name(die), .kind = kind, .detail = is_global },
		   err) &&
	       (kind == BTF_KIND_FUNC ? read_prototype(reader, die, 0, err)
				      : read_type_of(reader, die, 0, err)) &&
	       read_declaration_tags(reader, die, 0, err);
}

static bool read_type_of(struct shape_reader *reader, Dwarf_Die *user, unsigned depth,
			 struct error *err)
{
	Dwarf_Die type;

	if (depth++ > DIE_DEPTH_MAX)
		return fail_too_deep(user, err);
	if (!take_step(reader, err) || !die_type(user, &type, err))
		return false;

	int tag = die_tag(&type);
	struct part part = { .kind = kind_of_tag(tag) };
	if (die_is_void(&type) || tag == DW_TAG_unspecified_type)
		return add(reader, part, err);
	if (shape_is_node(&type, tag))
		return array_add(&reader->targets, err, type) &&
		       add(reader,
			   (struct part){ die_name(&type), .kind = PART_LINK, .detail = part.kind },
			   err);
	switch (tag) {
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
		return read_record(reader, &type, part.kind, depth, err);
	case DW_TAG_subroutine_type:
		return read_prototype(reader, &type, depth, err);
	case DW_TAG_array_type:
		return read_array(reader, &type, &depth, err) &&
		       read_type_of(reader, &type, depth, err);
	case DW_TAG_pointer_type:
		return add(reader, part, err) && read_type_tags(reader, &type, err) &&
		       read_type_of(reader, &type, depth, err);
	case DW_TAG_const_type:
	case DW_TAG_volatile_type:
	case DW_TAG_restrict_type:
		return add(reader, part, err) && read_type_of(reader, &type, depth, err);
	case DW_TAG_atomic_type:
	case DW_TAG_typedef:
		return read_type_of(reader, &type, depth, err);
	default:
		return fail_at_die(&type, err, "C has no such type");
	}
}

bool shape_read(struct shape_reader *reader, Dwarf_Die *die, struct error *err)
{
	uint8_t kind = kind_of_tag(die_tag(die));

	reader->parts.count = reader->targets.count = 0;
	reader->is_incomplete = false;
	switch (kind) {
	case BTF_KIND_INT:
		return read_base_type(reader, die, err);
	case BTF_KIND_ENUM:
		return read_enum(reader, die, err);
	case BTF_KIND_STRUCT:
	case BTF_KIND_UNION:
		return read_record(reader, die, kind, 0, err);
	default:
		return read_declaration(reader, die, kind, err);
	}
}
