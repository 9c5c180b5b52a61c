/* The answer about one type. */
#include "base/text.h"
#include "elf/arch.h"
#include "inspector/dwarf/member.h"
#include "inspector/dwarf/units.h"
#include "inspector/types/alignment.h"
#include "inspector/types/describe.h"
#include "inspector/types/header/header.h"
#include "inspector/types/parameters.h"
#include "inspector/types/queries.h"
#include "inspector/types/spell.h"

enum {
	CACHE_LINE_MAX = 65536
};

static bool describe_record(struct unfolding *unfolding, Dwarf_Die *type, uint64_t base,
			    cJSON *object, struct error *err);

static bool describe_dimensions(struct type_index *index, Dwarf_Die type, cJSON *member,
				struct error *err)
{
	cJSON *dimensions = NULL;
	uint64_t count, size;

	/* The type has been spelled by now, so its chain has an end. */
	while (type_peel(&type, PEEL_QUALIFIERS, err)) {
		struct children each = children_of(&type);

		if (die_tag(&type) != DW_TAG_array_type) {
			if (dimensions && !type_size(index, type, &size, err))
				return false;
			if (dimensions)
				describe_number(member, "element_size", size);
			return true;
		}
		dimensions = dimensions ?: cJSON_AddArrayToObject(member, "dimensions");
		while (children_next(&each)) {
			if (each.tag != DW_TAG_subrange_type)
				continue;

			bool bounded = subrange_count(&each.die, &count);
			if (!bounded && dimensions && !dimensions->child)
				cJSON_AddTrueToObject(member, "flexible");
			cJSON_AddItemToArray(dimensions, bounded ? cJSON_CreateNumber((double)count)
								 : cJSON_CreateNull());
		}
		if (!children_check(&each, err) || !die_type(&type, &type, err))
			return false;
	}
	return false;
}

static bool describe_field(struct unfolding *unfolding, const struct record_field *field,
			   uint64_t base, cJSON *member, struct error *err)
{
	static const char *const roles[] = {
		[FIELD_BASE] = "base",       [FIELD_VIRTUAL_BASE] = "virtual_base",
		[FIELD_VTABLE] = "vtable",   [FIELD_DISCRIMINANT] = "discriminant",
		[FIELD_VARIANT] = "variant",
	};
	AUTO_BUFFER struct buffer storage = { 0 };
	Dwarf_Die under = field->type, inner;
	struct alignment natural = { 0 };
	const char *name;

	if (!field_name(unfolding->index, field, &storage, &name, err))
		return false;
	json_add_text(member, "name", name);
	describe_place(field, base, member);
	if (!describe_use(unfolding->index, field->type, field->name, member, err) ||
	    !describe_dimensions(unfolding->index, field->type, member, err) ||
	    !type_peel(&under, PEEL_ARRAYS, err))
		return false;
	cJSON_AddBoolToObject(member, "embedded", type_kind_of(&under) != TYPE_NONE);
	if (!type_peel(&under, PEEL_TYPEDEFS, err) || !field_inner_record(field, &inner, err))
		return false;
	cJSON_AddBoolToObject(member, "aggregate", type_kind_has_members(type_kind_of(&under)));
	/* rustc states the alignment of every member, and gcc repeats that of its type. */
	if (field->alignment && !type_alignment(unfolding->index, field->type, &natural, err))
		return false;
	if (field->alignment && field->alignment != natural.bytes)
		json_add_uint(member, "alignment", field->alignment);
	if (field->role != FIELD_MEMBER)
		json_add_text(member, "role", roles[field->role]);
	return die_is_void(&inner) ||
	       describe_record(unfolding, &inner, base + field->offset, member, err);
}

static bool describe_gaps(const struct record *record, uint64_t base, cJSON *object,
			  struct error *err)
{
	cJSON *holes = cJSON_AddArrayToObject(object, "holes");
	cJSON *bit_holes = cJSON_AddArrayToObject(object, "bit_holes");
	AUTO_ARRAY struct gap_array gaps = { 0 };
	uint64_t padding = 0;

	if (!record_gaps(record, &gaps, err))
		return false;
	ARRAY_FOREACH(gap, &gaps) {
		if (gap->kind == GAP_PADDING) {
			padding = gap->bit_size / 8;
		} else if (gap->kind == GAP_HOLE) {
			cJSON *hole = json_append_object(holes);

			json_add_uint(hole, "offset", base + gap->bit_offset / 8);
			json_add_uint(hole, "size", gap->bit_size / 8);
		} else {
			cJSON *hole = json_append_object(bit_holes);

			json_add_uint(hole, "bit_offset", 8 * base + gap->bit_offset);
			json_add_uint(hole, "bit_size", gap->bit_size);
		}
	}
	json_add_uint(object, "padding", padding);
	return true;
}

/* Any type will do: one that has no members gets empty lists. */
static bool describe_record(struct unfolding *unfolding, Dwarf_Die *type, uint64_t base,
			    cJSON *object, struct error *err)
{
	SCOPED(record_fini) struct record record = { 0 };
	cJSON *members = cJSON_AddArrayToObject(object, "members");

	if (!unfolding_enter(unfolding, type, &record, err))
		return false;
	for (size_t i = 0; i < record.count; i++)
		if (!describe_field(unfolding, &record.fields[i], base, json_append_object(members),
				    err))
			return false;
	unfolding->depth--;
	return describe_gaps(&record, base, object, err);
}

static bool describe_enumerators(Dwarf_Die *type, cJSON *answer, struct error *err)
{
	cJSON *list = cJSON_AddArrayToObject(answer, "enumerators");
	AUTO_ARRAY struct enumerator_array all = { 0 };

	if (type_kind_of(type) == TYPE_ENUM && !enumerators_read(type, &all, err))
		return false;
	ARRAY_FOREACH(enumerator, &all) {
		cJSON *item = json_append_object(list);

		cJSON_AddStringToObject(item, "name", enumerator->name);
		describe_value(enumerator, item);
	}
	return true;
}

static const char *encoding_of(Dwarf_Die *type)
{
	static const char *const names[] = {
		[DW_ATE_address] = "address",       [DW_ATE_boolean] = "boolean",
		[DW_ATE_complex_float] = "complex", [DW_ATE_float] = "float",
		[DW_ATE_signed] = "signed",         [DW_ATE_signed_char] = "signed",
		[DW_ATE_unsigned] = "unsigned",     [DW_ATE_unsigned_char] = "unsigned",
		[DW_ATE_UTF] = "unicode",
	};
	uint64_t code = 0;

	die_number(type, DW_AT_encoding, &code);
	return code < COUNT_OF(names) && names[code] ? names[code] : "other";
}

/* What only a typedef, an enum or a base type has. */
static bool describe_meaning(struct found_type *found, struct found_type *resolved, cJSON *answer,
			     struct error *err)
{
	enum type_kind kind = type_kind_of(&found->die);
	Dwarf_Die target;

	if (kind == TYPE_BASE)
		json_add_text(answer, "encoding", encoding_of(&found->die));
	if (kind != TYPE_TYPEDEF && kind != TYPE_ENUM)
		return true;
	if (!die_type(&found->die, &target, err))
		return false;
	if (kind == TYPE_ENUM)
		return die_is_void(&target) ||
		       spell_to_json(found->index, target, NULL, answer, "type", err);
	if (!describe_use(found->index, target, die_name(&found->die), answer, err))
		return false;

	cJSON *end = cJSON_AddObjectToObject(answer, "resolved");
	json_add_text(end, "kind", type_kind_name(type_kind_of(&resolved->die)));
	return spell_to_json(resolved->index, resolved->die, NULL, end, "type", err);
}

static bool describe_type(struct query *query, struct found_type *found, uint64_t line_size,
			  struct error *err)
{
	const struct debug_file *file = found->index->file;
	Dwarf_Die root = unit_root_of(&found->die);
	struct found_type resolved = *found;
	cJSON *answer = query->answer;
	struct alignment alignment;
	uint64_t size;

	if (!type_lookup_resolved(query, &resolved, err))
		return false;

	const struct found_type *measured = resolved.index == found->index ? found : &resolved;
	json_add_build_id(answer, "build_id", &file->identity.build_id);
	if (!describe_name(found->index, &found->die, answer, err) ||
	    !type_size(measured->index, measured->die, &size, err) ||
	    !type_alignment(measured->index, measured->die, &alignment, err))
		return false;
	describe_number(answer, "size", size);
	describe_number(answer, "alignment", size == SIZE_UNKNOWN ? size : alignment.bytes);
	cJSON_AddBoolToObject(answer, "packed", alignment.packed);
	json_add_text(answer, "endian", file->image.big_endian ? "big" : "little");
	describe_source(&found->die, answer);
	describe_unit(&found->die, answer);
	json_add_text(answer, "language", unit_language(&root));
	line_size = line_size ?: arch_data_abi(&file->image).cache_line_size;
	json_add_uint(answer, "cache_line_size", line_size);
	json_add_uint(answer, "cache_lines",
		      size == SIZE_UNKNOWN ? 0 : align_up(size, line_size) / line_size);
	return describe_meaning(found, &resolved, answer, err) &&
	       describe_record(&(struct unfolding){ resolved.index }, &resolved.die, 0, answer,
			       err) &&
	       describe_enumerators(&resolved.die, answer, err) &&
	       describe_alternatives(found, answer, err);
}

static bool answer_type(struct query *query, struct error *err)
{
	struct type_request request = { .name = query_parameter(query, "name") ?: "-",
					.id = query_parameter(query, "id") };
	const char *format = query_parameter(query, "format") ?: "json";
	struct type_index *index;
	struct found_type found;
	uint64_t line_size = 0;

	if (!query_type_kind(query, &request.kind, err) ||
	    !query_flag(query, "exhaustive", &request.exhaustive, err) ||
	    !query_number(query, "cache_line_size", &line_size, err))
		return false;
	if (query_parameter(query, "cache_line_size") && (!line_size || line_size > CACHE_LINE_MAX))
		return fail(err, ERR_BAD_REQUEST, "cache_line_size: it must be from 1 to %d",
			    CACHE_LINE_MAX);
	if (!text_equal(format, "json") && !text_equal(format, "c"))
		return fail(err, ERR_BAD_REQUEST, "format: '%.100s' is neither json nor c", format);
	if (!query_type_index(query, "build_id", &index, err) ||
	    !type_lookup(query, index, &request, &found, err))
		return false;
	if (text_equal(format, "c") ? header_write(found.index, found.die, &query->text, err)
				    : describe_type(query, &found, line_size, err))
		return true;
	return fail_without_answer(query);
}

bool query_type(struct query *query, struct error *err)
{
	return query_with_type_indexes(query, answer_type, err);
}
