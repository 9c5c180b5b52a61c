#include "inspector/types/alignment.h"

#include <sys/param.h>

enum {
	ALIGNMENT_MAX = 1 << 28
};

static bool align_type(struct type_index *index, Dwarf_Die type, unsigned depth,
		       struct alignment *out, struct error *err);

static uint64_t if_valid(uint64_t alignment)
{
	return powerof2(alignment) && alignment <= ALIGNMENT_MAX ? alignment : 0;
}

uint64_t type_stated_alignment(Dwarf_Die *type)
{
	uint64_t alignment = 0;

	die_number(type, DW_AT_alignment, &alignment);
	return if_valid(alignment);
}

/* gcc repeats the alignment of a member's type on the member, even in a packed struct. */
uint64_t field_stated_alignment(const struct record_field *field, const struct record *record)
{
	uint64_t stated = if_valid(field->alignment);

	return stated && field->bit_offset % (8 * stated) == 0 && record->size % stated == 0
		       ? stated
		       : 0;
}

uint64_t field_natural_start(const struct record_field *field, uint64_t type_size,
			     uint64_t alignment, uint64_t bit)
{
	bool fits = field->bit_size && bit % (8 * alignment) + field->bit_size <= 8 * type_size;

	return fits ? bit : align_up(bit, 8 * alignment);
}

static bool align_record(struct type_index *index, Dwarf_Die *type, unsigned depth,
			 struct alignment *out, struct error *err)
{
	SCOPED(record_fini) struct record record = { 0 };
	uint64_t natural = 1, asked = 1, stated = type_stated_alignment(type), size;

	if (!record_init(&record, index, type, err))
		return false;
	for (size_t i = 0; i < record.count; i++) {
		const struct record_field *field = &record.fields[i];
		struct alignment own;

		if (!align_type(index, field->type, depth + 1, &own, err) ||
		    !type_size(index, field->type, &size, err))
			return false;
		natural = MAX(natural, own.bytes);
		asked = MAX(asked, field_stated_alignment(field, &record));
		out->packed |= field->placed &&
			       field_natural_start(field, size, own.bytes, field->bit_offset) !=
				       field->bit_offset;
	}
	if (stated && record.size % stated)
		stated = 0;
	out->packed |= record.size % natural || (stated && stated < natural);
	out->bytes = MAX(MAX(asked, stated), out->packed ? 1 : natural);
	return true;
}

static bool align_scalar(struct type_index *index, Dwarf_Die *type, struct alignment *out,
			 struct error *err)
{
	struct data_abi abi = arch_data_abi(&index->file->image);
	uint64_t most =
		die_tag(type) == DW_TAG_array_type ? abi.vector_alignment : abi.scalar_alignment;
	uint64_t size, encoding = 0;

	if (!type_size(index, *type, &size, err))
		return false;
	die_number(type, DW_AT_encoding, &encoding);
	if (die_tag(type) == DW_TAG_ptr_to_member_type)
		size = elf_word_size(&index->file->image);
	else if (encoding == DW_ATE_complex_float)
		size /= 2;
	out->bytes = size ? MIN(size & -size, most) : 1;
	return true;
}

static bool align_type(struct type_index *index, Dwarf_Die type, unsigned depth,
		       struct alignment *out, struct error *err)
{
	*out = (struct alignment){ 1 };
	if (!type_peel(&type, PEEL_QUALIFIERS, err) || !type_index_complete(index, &type, err))
		return false;
	if (die_is_void(&type))
		return true;
	if (depth > DIE_DEPTH_MAX)
		return fail_too_deep(&type, err);

	int tag = die_tag(&type);
	if (tag == DW_TAG_typedef ||
	    (tag == DW_TAG_array_type && !die_flag(&type, DW_AT_GNU_vector))) {
		uint64_t stated = tag == DW_TAG_typedef ? type_stated_alignment(&type) : 0;

		if (!die_type(&type, &type, err) || !align_type(index, type, depth + 1, out, err))
			return false;
		out->bytes = stated ?: out->bytes;
		return true;
	}
	if (!type_kind_has_members(type_kind_of_tag(tag)))
		return align_scalar(index, &type, out, err);

	const uint64_t *known = key_map_find(&index->alignments, die_key(&type));
	if (known) {
		*out = (struct alignment){ *known >> 1, *known & 1 };
		return true;
	}
	return align_record(index, &type, depth, out, err) &&
	       key_map_put(&index->alignments, die_key(&type), out->bytes << 1 | out->packed, err);
}

bool type_alignment(struct type_index *index, Dwarf_Die type, struct alignment *out,
		    struct error *err)
{
	return align_type(index, type, 0, out, err);
}
