#include "inspector/btf/make/base_types.h"

void base_types_fini(struct base_types *base)
{
	key_map_fini(&base->ids);
	key_map_fini(&base->known);
}

static uint64_t hash_head(unsigned kind, const char *name, uint64_t size, unsigned field_count)
{
	return hash_number(hash_number(btf_hash_name(kind, name), size), field_count);
}

static uint64_t hash_value(uint64_t hash, const char *name, uint32_t low_bits)
{
	return hash_number(hash_text(hash, name), low_bits);
}

static uint64_t hash_enum(const struct btf *btf, const struct btf_type *type, const char *name)
{
	uint64_t hash = hash_head(BTF_KIND_ENUM, name, type->size, btf_vlen(type));

	for (unsigned i = 0; i < btf_vlen(type); i++)
		hash = btf_is_enum(type)
			       ? hash_value(hash,
					    btf__name_by_offset(btf, btf_enum(type)[i].name_off),
					    (uint32_t)btf_enum(type)[i].val)
			       : hash_value(hash,
					    btf__name_by_offset(btf, btf_enum64(type)[i].name_off),
					    btf_enum64(type)[i].val_lo32);
	return hash;
}

static bool add_type(struct base_types *base, uint32_t id, struct error *err)
{
	const struct btf_type *type = btf__type_by_id(base->btf, id);
	const char *name = btf__name_by_offset(base->btf, type->name_off);

	if (btf_is_any_enum(type))
		return key_map_put(&base->ids, hash_enum(base->btf, type, name), id, err);
	if (btf_is_float(type) ||
	    (btf_is_int(type) && btf_int_bits(type) == 8 * (uint64_t)type->size))
		return key_map_put(&base->ids, hash_head(BTF_KIND_INT, name, type->size, 0), id,
				   err);
	return !btf_is_composite(type) ||
	       (key_map_put(&base->known, btf_hash_name(btf_kind(type), name), 0, err) &&
		key_map_put(&base->known,
			    hash_head(btf_kind(type), name, type->size, btf_vlen(type)), 0, err));
}

bool base_types_init(struct base_types *base, struct btf *btf, struct error *err)
{
	base->btf = btf;
	for (uint32_t id = 1; btf && id < btf__type_cnt(btf); id++)
		if (!add_type(base, id, err))
			return false;
	return true;
}

const struct btf_type *base_types_find_scalar(const struct base_types *base,
					      const struct part *scalar, const struct part *values)
{
	uint64_t hash = hash_head(scalar->kind == BTF_KIND_FLOAT ? BTF_KIND_INT : scalar->kind,
				  scalar->name, scalar->value, scalar->field_count);

	for (unsigned i = 0; i < scalar->field_count; i++)
		hash = hash_value(hash, values[i].name, (uint32_t)values[i].value);

	const uint64_t *id = key_map_find(&base->ids, hash);
	return id ? btf__type_by_id(base->btf, (uint32_t)*id) : NULL;
}

bool base_types_define_otherwise(const struct base_types *base, const struct part *record)
{
	return key_map_find(&base->known, btf_hash_name(record->kind, record->name)) &&
	       !key_map_find(&base->known, hash_head(record->kind, record->name, record->value,
						     record->field_count));
}
