#include "inspector/isf/writer.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/json_writer.h"
#include "base/text.h"
#include "inspector/isf/banner.h"

enum {
	TABLE_SIZE_MAX = 256 << 20, /* ten times a distribution's kernel */
	INTEGER_SIZE_MAX = 16,
};

struct table_writer {
	const struct isf_table *table;
	const struct type_names *names;
	struct json_writer *json;
	struct buffer name; /* the last that was spelt */
};

static void table_writer_fini(struct table_writer *writer)
{
	writer->json->text->failed |= writer->name.failed;
	buffer_fini(&writer->name);
}

static bool has_room(const struct table_writer *writer)
{
	return writer->json->text->size < TABLE_SIZE_MAX;
}

/*
 * The result is fit for a key. A byte that JSON would escape becomes #XX, and so do Volatility's
 * separator of tables and our own of variants.
 */
static const char *spell_bytes(struct table_writer *writer, struct bytes name)
{
	AUTO_BUFFER struct buffer valid = { 0 };
	struct buffer *out = &writer->name;

	text_append_utf8(&valid, name);
	buffer_truncate(out, 0);
	out->failed |= valid.failed;
	for (size_t i = 0, start = 0; i <= valid.size; i++) {
		uint8_t byte = (uint8_t)buffer_text(&valid)[i];

		if (byte >= ' ' && byte != '"' && byte != '\\' && byte != '!' && byte != '#')
			continue;
		buffer_append(out, buffer_text(&valid) + start, i - start);
		if (byte)
			buffer_printf(out, "#%02X", byte);
		start = i + 1;
	}
	return buffer_text(out);
}

static const char *spell(struct table_writer *writer, const char *name)
{
	return spell_bytes(writer, BYTES_OF_TEXT(name));
}

static const char *spell_type(struct table_writer *writer, const struct named_type *type)
{
	spell(writer, type->name ?: "unnamed_");
	if (!type->name)
		buffer_printf(&writer->name, "%016" PRIx64, type->layout);
	else if (type->rank)
		buffer_printf(&writer->name, "#%" PRIu32, type->rank + 1);
	return buffer_text(&writer->name);
}

static const char *kind_of(const struct named_type *type)
{
	if (type->section == USER_TYPES)
		return type->part.kind == BTF_KIND_UNION ? "union" : "struct";
	return type->section == ENUMS ? "enum" : "base";
}

static void write_reference(struct json_writer *json, const char *key, const char *kind,
			    const char *name)
{
	json_begin_object(json, key);
	json_write_string(json, "kind", kind);
	if (name)
		json_write_string(json, "name", name);
	json_end_object(json);
}

static void write_type(struct table_writer *writer, const char *key, uint32_t id);

static void write_array(struct table_writer *writer, const char *key, const struct record *array,
			uint64_t count)
{
	json_begin_object(writer->json, key);
	json_write_string(writer->json, "kind", "array");
	json_write_uint(writer->json, "count", count);
	write_type(writer, "subtype", array->type);
	json_end_object(writer->json);
}

static void write_type(struct table_writer *writer, const char *key, uint32_t id)
{
	const struct record *record = type_names_peel(writer->names, id);
	const struct named_type *type = type_names_find(writer->names, record);
	struct json_writer *json = writer->json;

	if (!record) {
		write_reference(json, key, "base", "void");
	} else if (type) {
		write_reference(json, key, kind_of(type), spell_type(writer, type));
	} else if (record->part.kind == BTF_KIND_FWD) {
		write_reference(json, key, record->part.detail ? "union" : "struct",
				spell(writer, record->part.name));
	} else if (record->part.kind == BTF_KIND_ARRAY) {
		write_array(writer, key, record, record->part.value);
	} else if (record->part.kind == BTF_KIND_PTR) {
		json_begin_object(json, key);
		json_write_string(json, "kind", "pointer");
		write_type(writer, "subtype", record->type);
		json_end_object(json);
	} else {
		write_reference(json, key, "function", NULL);
	}
}

static bool is_signed(const struct named_type *type)
{
	if (type->section == ENUMS)
		return type->part.detail;
	return type->part.kind == BTF_KIND_FLOAT || type->part.detail & BTF_INT_SIGNED;
}

/*
 * Volatility reads a whole integer at the field's offset, and counts bits from its lowest. So that
 * must cover the field: in a packed struct it may have to be unaligned, or wider than declared.
 */
static bool write_bit_field(struct table_writer *writer, const struct record_field *field,
			    const struct named_type *type, uint64_t room)
{
	uint64_t first = field->part->value, length = field->part->detail;
	uint64_t size = type->part.value, offset = first / 8 / size * size;
	struct json_writer *json = writer->json;

	if (first + length > 8 * (offset + size))
		offset = first / 8;
	while (first + length > 8 * (offset + size))
		size *= 2;
	if (size > INTEGER_SIZE_MAX)
		return false;
	if (size <= room && first + length <= 8 * room)
		offset = MIN(offset, room - size);

	uint64_t before = first - 8 * offset;
	json_write_uint(json, "offset", offset);
	json_begin_object(json, "type");
	json_write_string(json, "kind", "bitfield");
	json_write_uint(json, "bit_position",
			writer->table->identity->big_endian ? 8 * size - before - length : before);
	json_write_uint(json, "bit_length", length);
	if (size == type->part.value)
		write_type(writer, "type", field->type);
	else
		write_reference(json, "type", "base", integer_name(size, is_signed(type)));
	json_end_object(json);
	return true;
}

static bool write_member(struct table_writer *writer, const struct named_type *owner,
			 const struct record_field *field, unsigned *anonymous_count,
			 struct error *err)
{
	const struct named_type *type =
		type_names_find(writer->names, type_names_peel(writer->names, field->type));
	const struct part *part = field->part;
	struct json_writer *json = writer->json;

	/* It is only padding. */
	if (!part->name && (!type || type->section != USER_TYPES))
		return true;
	spell(writer, part->name ?: "unnamed_field_");
	if (!part->name)
		buffer_printf(&writer->name, "%x", (*anonymous_count)++);
	json_begin_object(json, buffer_text(&writer->name));
	if (!part->name)
		json_write_bool(json, "anonymous", true);
	if (!part->detail) {
		json_write_uint(json, "offset", part->value / 8);
		write_type(writer, "type", field->type);
	} else if (!type || (type->part.kind != BTF_KIND_INT && type->section != ENUMS) ||
		   !write_bit_field(writer, field, type, owner->part.value)) {
		return fail(err, ERR_BAD_INPUT, "no integer holds the bit field %.100s of %.100s",
			    part->name ?: "", owner->name ?: "an anonymous type");
	}
	json_end_object(json);
	return true;
}

static bool write_user_type(struct table_writer *writer, const struct named_type *type,
			    struct error *err)
{
	const struct record_field_array *fields = &writer->names->records->fields;
	unsigned anonymous_count = 0;

	json_write_string(writer->json, "kind", kind_of(type));
	json_begin_object(writer->json, "fields");
	for (uint32_t i = 0; i < type->part.field_count && has_room(writer); i++)
		if (!write_member(writer, type, &fields->items[type->first_field + i],
				  &anonymous_count, err))
			return false;
	json_end_object(writer->json);
	return true;
}

static void write_enum(struct table_writer *writer, const struct named_type *type)
{
	struct json_writer *json = writer->json;

	json_write_string(json, "base", integer_name(type->part.value, is_signed(type)));
	json_begin_object(json, "constants");
	for (uint32_t i = 0; i < type->part.field_count && has_room(writer); i++) {
		const struct part *constant =
			writer->names->records->fields.items[type->first_field + i].part;
		const char *name = spell(writer, constant->name);

		if (is_signed(type))
			json_write_int(json, name, (int64_t)constant->value);
		else
			json_write_uint(json, name, constant->value);
	}
	json_end_object(json);
}

static const char *base_kind_of(const struct part *part)
{
	if (part->kind != BTF_KIND_INT)
		return part->kind == BTF_KIND_FLOAT ? "float" : "void";
	if (part->detail & BTF_INT_BOOL)
		return "bool";
	return part->value == 1 ? "char" : "int";
}

static void write_base_type(struct table_writer *writer, const struct named_type *type)
{
	json_write_string(writer->json, "kind", base_kind_of(&type->part));
	json_write_bool(writer->json, "signed", is_signed(type));
	json_write_string(writer->json, "endian",
			  writer->table->identity->big_endian ? "big" : "little");
}

static bool write_section(struct table_writer *writer, const char *key, enum type_section section,
			  struct error *err)
{
	json_begin_object(writer->json, key);
	ARRAY_FOREACH(type, &writer->names->types) {
		if (type->section != section || !has_room(writer))
			continue;
		json_begin_object(writer->json, spell_type(writer, type));
		json_write_uint(writer->json, "size", type->part.value);
		if (section == BASE_TYPES)
			write_base_type(writer, type);
		else if (section == ENUMS)
			write_enum(writer, type);
		else if (!write_user_type(writer, type, err))
			return false;
		json_end_object(writer->json);
	}
	json_end_object(writer->json);
	return true;
}

/* 0 if it has none. */
static uint64_t size_of(const struct table_writer *writer, uint32_t id)
{
	const struct record *record = type_names_peel(writer->names, id);
	const struct named_type *type = type_names_find(writer->names, record);

	if (!record || type)
		return type ? type->part.value : 0;
	if (record->part.kind == BTF_KIND_ARRAY)
		return record->part.value * size_of(writer, record->type);
	return record->part.kind == BTF_KIND_PTR ? writer->table->identity->bits / 8U : 0;
}

/* gcc gives no length to an array that a header declared without one, such as linux_banner. */
static void write_variable_type(struct table_writer *writer, const struct isf_symbol *symbol)
{
	uint32_t id =
		writer->names->records->node_ids[isf_symbols_node(writer->table->symbols, symbol)];
	const struct record *type = type_names_peel(writer->names, id);
	bool lacks_length = type && type->part.kind == BTF_KIND_ARRAY && !type->part.value;
	uint64_t element_size = lacks_length ? size_of(writer, type->type) : 0;

	if (element_size)
		write_array(writer, "type", type, symbol->size / element_size);
	else
		write_type(writer, "type", id);
}

/* Each has a type, if only void, as Volatility makes no object of a symbol without. */
static void write_symbol(struct table_writer *writer, const struct isf_symbol *symbol)
{
	const char *name = spell_bytes(writer, BYTES(symbol->name, symbol->length));
	struct json_writer *json = writer->json;

	json_begin_object(json, name);
	json_write_uint(json, "address", symbol->address);
	if (writer->table->banner && text_equal(name, "linux_banner")) {
		buffer_truncate(&writer->name, 0);
		banner_encode(writer->table->banner, &writer->name);
		json_write_string(json, "constant_data", buffer_text(&writer->name));
	}
	if (symbol->is_function)
		write_reference(json, "type", "function", NULL);
	else
		write_variable_type(writer, symbol);
	json_end_object(json);
}

/* The build id names the source, so that the bytes do not depend on what a file is called. */
static void write_metadata(struct json_writer *json, const struct identity *identity)
{
	struct build_id_text source = build_id_format(&identity->build_id);

	json_begin_object(json, "metadata");
	json_write_string(json, "format", "6.2.0");
	json_begin_object(json, "producer");
	json_write_string(json, "name", "relinfod");
	json_write_string(json, "version", PACKAGE_VERSION);
	json_end_object(json);
	json_begin_object(json, "linux");
	json_begin_array(json, "symbols");
	write_reference(json, NULL, "symtab", source.text);
	write_reference(json, NULL, "dwarf", source.text);
	json_end_array(json);
	json_begin_array(json, "types");
	write_reference(json, NULL, "dwarf", source.text);
	json_end_array(json);
	json_end_object(json);
	json_end_object(json);
}

static bool write_table(const struct isf_table *table, struct json_writer *json, struct error *err)
{
	SCOPED(table_writer_fini) struct table_writer writer = { table, table->names, json };

	json_begin_object(json, NULL);
	write_metadata(json, table->identity);
	if (!write_section(&writer, "base_types", BASE_TYPES, err) ||
	    !write_section(&writer, "user_types", USER_TYPES, err) ||
	    !write_section(&writer, "enums", ENUMS, err))
		return false;
	json_begin_object(json, "symbols");
	ARRAY_FOREACH(symbol, &table->symbols->list)
		if (has_room(&writer))
			write_symbol(&writer, symbol);
	json_end_object(json);
	json_end_object(json);
	return has_room(&writer) ||
	       fail(err, ERR_LIMIT, "it would take over %s", text_of_size(TABLE_SIZE_MAX).text);
}

bool isf_write(const struct isf_table *table, struct buffer *out, struct error *err)
{
	return write_table(table, &(struct json_writer){ out }, err) && buffer_check(out, err);
}
