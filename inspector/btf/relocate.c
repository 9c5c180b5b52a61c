#include "inspector/btf/relocate.h"

#include "base/key_map.h"
#include "inspector/btf/fields.h"
#include "inspector/btf/types.h"

#define ANY_SIZE UINT64_MAX
#define SEVERAL UINT64_MAX

/* 0 for a type that .BTF.base would not hold. */
static uint64_t key_of(const struct btf *btf, const struct btf_type *type, uint64_t size)
{
	const char *name = btf__name_by_offset(btf, type->name_off);
	unsigned kind = btf_is_fwd(type)      ? (btf_kflag(type) ? BTF_KIND_UNION : BTF_KIND_STRUCT)
			: btf_is_enum64(type) ? BTF_KIND_ENUM
					      : btf_kind(type);

	return *name && (kind == BTF_KIND_STRUCT || kind == BTF_KIND_UNION ||
			 kind == BTF_KIND_ENUM || kind == BTF_KIND_INT || kind == BTF_KIND_FLOAT)
		       ? hash_number(btf_hash_name(kind, name), size)
		       : 0;
}

static bool add_key(struct key_map *ids, uint64_t key, uint32_t id, struct error *err)
{
	return !key || key_map_put(ids, key, key_map_find(ids, key) ? SEVERAL : id, err);
}

/* Each definition is there with its size and with ANY_SIZE; a declaration only if it is alone. */
static bool list_kernel_types(const struct btf *kernel, struct key_map *ids, struct error *err)
{
	for (uint32_t id = 1; id < btf__type_cnt(kernel); id++) {
		const struct btf_type *type = btf__type_by_id(kernel, id);

		if (!btf_is_fwd(type) &&
		    (!add_key(ids, key_of(kernel, type, type->size), id, err) ||
		     !add_key(ids, key_of(kernel, type, ANY_SIZE), id, err)))
			return false;
	}
	for (uint32_t id = 1; id < btf__type_cnt(kernel); id++) {
		const struct btf_type *type = btf__type_by_id(kernel, id);
		uint64_t key = btf_is_fwd(type) ? key_of(kernel, type, ANY_SIZE) : 0;

		if (key && !key_map_find(ids, key) && !add_key(ids, key, id, err))
			return false;
	}
	return true;
}

/* Marks the types that one of the module's structs holds by value, so that their sizes matter. */
static void mark_embedded(const struct btf *types, uint32_t last_base_id, bool *is_embedded)
{
	for (uint32_t id = last_base_id + 1; id < btf__type_cnt(types); id++) {
		const struct btf_type *owner = btf__type_by_id(types, id);

		for (unsigned i = 0; btf_is_composite(owner) && i < btf_vlen(owner); i++) {
			uint32_t held = btf_members(owner)[i].type;

			for (unsigned depth = 0; held > last_base_id && depth < 64; depth++) {
				const struct btf_type *type = btf__type_by_id(types, held);

				held = btf_is_array(type) ? btf_array(type)->type
				       : btf_is_mod(type) || btf_is_typedef(type) ? type->type
										  : 0;
			}
			if (held <= last_base_id)
				is_embedded[held] = true;
		}
	}
}

static bool match_base_types(const struct btf *types, uint32_t last_base_id,
			     const struct btf *kernel, uint32_t *matches, struct error *err)
{
	AUTO_FREE bool *is_embedded = calloc(last_base_id + 1, sizeof *is_embedded);
	SCOPED(key_map_fini) struct key_map ids = { 0 };

	if (!is_embedded)
		return fail_no_memory(err);
	if (!list_kernel_types(kernel, &ids, err))
		return false;
	mark_embedded(types, last_base_id, is_embedded);
	for (uint32_t id = 1; id <= last_base_id; id++) {
		const struct btf_type *type = btf__type_by_id(types, id);
		uint64_t key = key_of(types, type, btf_is_fwd(type) ? ANY_SIZE : type->size);
		const uint64_t *found = key ? key_map_find(&ids, key) : NULL;

		if (key && !found && btf_is_composite(type) && !is_embedded[id])
			found = key_map_find(&ids, key_of(types, type, ANY_SIZE));
		if (!found || *found == SEVERAL)
			return fail(err, ERR_BAD_INPUT,
				    "the kernel has %s %s %.200s like that of .BTF.base",
				    found ? "more than one" : "no", btf_types_name(types, id).kind,
				    btf_types_name(types, id).name);
		matches[id] = (uint32_t)*found;
	}
	return true;
}

bool btf_relocate(const struct btf *types, uint32_t last_base_id, struct btf *kernel,
		  struct buffer *out, struct error *err)
{
	AUTO_FREE uint32_t *matches = calloc(last_base_id + 1, sizeof *matches);
	AUTO(btf_types_free) struct btf *moved = btf__new_empty_split(kernel);
	uint32_t shift = btf_types_last_id(kernel) - last_base_id;

	if (!matches || !moved)
		return fail_no_memory(err);
	if (!match_base_types(types, last_base_id, kernel, matches, err))
		return false;
	for (uint32_t id = last_base_id + 1; id < btf__type_cnt(types); id++) {
		int added = btf__add_type(moved, types, btf__type_by_id(types, id));

		if (added < 0)
			return fail(err, ERR_BAD_INPUT, "libbpf cannot copy its BTF: %s",
				    strerror(-added));

		struct btf_fields fields = btf_fields_of(btf__type_by_id(moved, (uint32_t)added));
		BTF_FOREACH_WORD(word, fields.ids)
		*word = *word <= last_base_id ? matches[*word] : *word + shift;
	}
	return btf_types_append_raw(moved, btf__endianness(kernel) == BTF_BIG_ENDIAN, out, err);
}
