#include "inspector/types/describe.h"

#include "base/source_path.h"
#include "inspector/types/spell.h"

void describe_number(cJSON *object, const char *key, uint64_t number)
{
	if (number == SIZE_UNKNOWN)
		cJSON_AddNullToObject(object, key);
	else
		json_add_uint(object, key, number);
}

void describe_source_as(Dwarf_Die *die, cJSON *object, const char *file_key, const char *line_key)
{
	Dwarf_Die root = unit_root_of(die);
	const char *folder = die_is_void(&root) ? NULL : die_text(&root, DW_AT_comp_dir);
	AUTO_BUFFER struct buffer path = { 0 };
	uint64_t line;
	const char *file = die_source(die, &line);

	/* A relative folder comes of a prefix map, which has made the files relative to its top. */
	source_path_append(&path, file && folder && *folder == '/' ? folder : NULL);
	source_path_append(&path, file);
	json_add_text(object, file_key, buffer_text(&path));
	describe_number(object, line_key, line ?: SIZE_UNKNOWN);
}

void describe_source(Dwarf_Die *die, cJSON *object)
{
	describe_source_as(die, object, "file", "line");
}

void describe_unit(Dwarf_Die *die, cJSON *object)
{
	Dwarf_Die root = unit_root_of(die);

	json_add_text(object, "unit", die_name(&root));
}

bool describe_name(struct type_index *index, Dwarf_Die *type, cJSON *object, struct error *err)
{
	AUTO_BUFFER struct buffer storage = { 0 };
	const char *name;

	if (!scopes_name(&index->scopes, type, &storage, &name, err))
		return false;
	json_add_text(object, "kind", type_kind_name(type_kind_of(type)));
	json_add_text(object, "name", name);
	json_add_text(object, "id", type_id_of(index->dwarf, type).text);
	return true;
}

bool describe_identity(struct type_index *index, Dwarf_Die *type, cJSON *object, struct error *err)
{
	uint64_t size;

	if (!describe_name(index, type, object, err) || !type_size(index, *type, &size, err))
		return false;
	describe_number(object, "size", size);
	return true;
}

bool describe_use(struct type_index *index, Dwarf_Die type, const char *name, cJSON *object,
		  struct error *err)
{
	if (!spell_to_json(index, type, NULL, object, "type", err) ||
	    !spell_to_json(index, type, name, object, "declaration", err) ||
	    !type_peel(&type, PEEL_ARRAYS | PEEL_POINTERS, err))
		return false;
	if (type_kind_of(&type) == TYPE_NONE) {
		cJSON_AddNullToObject(object, "ref");
		return true;
	}

	cJSON *ref = cJSON_AddObjectToObject(object, "ref");
	json_add_build_id(ref, "build_id", &index->file->identity.build_id);
	return describe_name(index, &type, ref, err);
}

void describe_place(const struct record_field *field, uint64_t base, cJSON *object)
{
	describe_number(object, "offset", field->placed ? base + field->offset : SIZE_UNKNOWN);
	json_add_uint(object, "size", field->size);
	if (field->bit_size) {
		json_add_uint(object, "bit_offset", 8 * base + field->bit_offset);
		json_add_uint(object, "bit_size", field->bit_size);
	}
}

void describe_value(const struct enumerator *enumerator, cJSON *object)
{
	struct enumerator_text value = enumerator_format(enumerator);

	cJSON_AddRawToObject(object, "value", value.text);
	json_add_text(object, "literal", value.text);
}

bool describe_alternatives(const struct found_type *found, cJSON *object, struct error *err)
{
	cJSON *list = cJSON_AddArrayToObject(object, "alternatives");

	ARRAY_FOREACH(variant, &found->variants) {
		Dwarf_Die root = unit_root_of(&variant->die);

		if (variant == found->variant)
			continue;

		cJSON *item = json_append_object(list);
		if (!describe_identity(found->index, &variant->die, item, err))
			return false;
		describe_source(&variant->die, item);
		describe_unit(&variant->die, item);
		json_add_text(item, "language", unit_language(&root));
		json_add_uint(item, "definitions", variant->copies);
	}
	return true;
}

bool fail_without_answer(struct query *query)
{
	while (query->answer && query->answer->child)
		cJSON_DeleteItemFromArray(query->answer, 0);
	return false;
}
