#include "inspector/btf/make/writer.h"

#include <bpf/libbpf.h>
#include <errno.h>

#include "base/text.h"
#include "inspector/btf/types.h"

/* The functions that return an int give libbpf's result: a negative errno on failure. */
struct btf_writer {
	struct btf *btf;
	const struct records *records;
	const struct base_types *base;
	uint32_t last_base_id;
};

static int id_of(const struct btf_writer *writer, uint32_t record)
{
	return record ? (int)(writer->last_base_id + record) : 0;
}

static int write_head(const struct btf_writer *writer, const struct record *record)
{
	const struct part *part = &record->part;
	int type = id_of(writer, record->type);
	uint32_t size = (uint32_t)part->value;
	struct btf *btf = writer->btf;

	switch (part->kind) {
	case BTF_KIND_INT:
		return btf__add_int(btf, part->name, size, part->detail);
	case BTF_KIND_FLOAT:
		return btf__add_float(btf, part->name, size);
	case BTF_KIND_ENUM:
		return size == 8 ? btf__add_enum64(btf, part->name, size, part->detail)
				 : btf__add_enum(btf, part->name, size);
	case BTF_KIND_STRUCT:
		return btf__add_struct(btf, part->name, size);
	case BTF_KIND_UNION:
		return btf__add_union(btf, part->name, size);
	case BTF_KIND_FWD:
		return btf__add_fwd(btf, part->name, part->detail ? BTF_FWD_UNION : BTF_FWD_STRUCT);
	case BTF_KIND_ARRAY:
		return btf__add_array(btf, id_of(writer, writer->records->index_type), type, size);
	case BTF_KIND_PTR:
		return btf__add_ptr(btf, type);
	case BTF_KIND_CONST:
		return btf__add_const(btf, type);
	case BTF_KIND_VOLATILE:
		return btf__add_volatile(btf, type);
	case BTF_KIND_RESTRICT:
		return btf__add_restrict(btf, type);
	case BTF_KIND_TYPEDEF:
		return btf__add_typedef(btf, part->name, type);
	case BTF_KIND_TYPE_TAG:
		return btf__add_type_tag(btf, part->name, type);
	case BTF_KIND_DECL_TAG:
		return btf__add_decl_tag(btf, part->name, type, (int)part->value);
	case BTF_KIND_FUNC_PROTO:
		return btf__add_func_proto(btf, type);
	case BTF_KIND_FUNC:
		return btf__add_func(btf, part->name, BTF_FUNC_STATIC, type);
	default:
		return btf__add_var(btf, part->name,
				    part->detail ? BTF_VAR_GLOBAL_ALLOCATED : BTF_VAR_STATIC, type);
	}
}

static int write_field(const struct btf_writer *writer, const struct part *owner,
		       const struct record_field *field)
{
	const struct part *part = field->part;

	if (owner->kind == BTF_KIND_FUNC_PROTO)
		return btf__add_func_param(writer->btf, part->name, id_of(writer, field->type));
	if (owner->kind != BTF_KIND_ENUM)
		return btf__add_field(writer->btf, part->name, id_of(writer, field->type),
				      (uint32_t)part->value, part->detail);
	return owner->value == 8
		       ? btf__add_enum64_value(writer->btf, part->name, part->value)
		       : btf__add_enum_value(writer->btf, part->name, (int64_t)part->value);
}

/* By way of a copy: libbpf looks each name up in the base, and that can move the base's data. */
static int write_base_type(const struct btf_writer *writer, const struct btf_type *type)
{
	AUTO(btf_types_free) struct btf *copy = btf__new_empty();
	int id = copy ? btf__add_type(copy, writer->base->btf, type) : -ENOMEM;

	return id < 0 ? id : btf__add_type(writer->btf, copy, btf__type_by_id(copy, (uint32_t)id));
}

static int write_record(const struct btf_writer *writer, const struct record *record)
{
	const struct part *part = &record->part;
	const struct record_field *fields =
		part->field_count ? &writer->records->fields.items[record->first_field] : NULL;

	if (part->kind == BTF_KIND_INT || part->kind == BTF_KIND_FLOAT ||
	    part->kind == BTF_KIND_ENUM) {
		const struct btf_type *same =
			base_types_find_scalar(writer->base, part, fields ? fields->part : NULL);

		if (same)
			return write_base_type(writer, same);
	}

	int result = write_head(writer, record);
	for (unsigned i = 0; result >= 0 && i < part->field_count; i++)
		result = write_field(writer, part, &fields[i]);
	return result;
}

static int write_per_cpu_section(const struct btf_writer *writer, const struct btf_symbols *symbols)
{
	uint32_t size = 0;

	ARRAY_FOREACH(variable, &symbols->variables)
		if (variable->node && variable->offset + variable->size > size)
			size = variable->offset + variable->size;

	int result = size ? btf__add_datasec(writer->btf, PER_CPU_SECTION, size) : 0;
	ARRAY_FOREACH(variable, &symbols->variables)
		if (variable->node && result >= 0)
			result = btf__add_datasec_var_info(
				writer->btf,
				id_of(writer, writer->records->node_ids[variable->node]),
				variable->offset, variable->size);
	return result;
}

/* Raw BTF does not state the size of a pointer: its readers go by that of long. */
static int write_long(const struct btf_writer *writer, unsigned size)
{
	static const char *const names[] = { "long", "long int", "unsigned long",
					     "long unsigned int" };

	ARRAY_FOREACH(record, writer->records)
		for (size_t i = 0; record->part.kind == BTF_KIND_INT && i < COUNT_OF(names); i++)
			if (text_equal(record->part.name, names[i]))
				return 0;
	return writer->base->btf ? 0 : btf__add_int(writer->btf, "long int", size, BTF_INT_SIGNED);
}

static bool check(int result, const char *what, struct error *err)
{
	return result >= 0 || fail(err, result == -ENOMEM ? ERR_NO_MEMORY : ERR_BAD_INPUT,
				   "libbpf cannot write %.200s: %s", what, strerror(-result));
}

bool btf_write(const struct records *records, const struct btf_symbols *symbols,
	       const struct base_types *base, const struct elf_image *image, struct buffer *out,
	       struct error *err)
{
	AUTO(btf_types_free) struct btf *btf = btf__new_empty_split(base->btf);
	struct btf_writer writer = { btf, records, base,
				     base->btf ? btf_types_last_id(base->btf) : 0 };

	if (!btf)
		return fail_no_memory(err);
	libbpf_set_print(NULL);
	ARRAY_FOREACH(record, records)
		if (!check(write_record(&writer, record), record->part.name ?: "a type", err))
			return false;
	return check(write_per_cpu_section(&writer, symbols), PER_CPU_SECTION, err) &&
	       check(write_long(&writer, elf_word_size(image)), "long", err) &&
	       check(btf__dedup(btf, NULL), "its types", err) &&
	       btf_types_append_raw(btf, image->big_endian, out, err);
}
