#include "inspector/types/writer/shape_store.h"

enum {
	/* A kernel needs a twentieth of it. Decoded, they take several times as much memory. */
	STORE_SIZE_MAX = 128 << 20
};

void shape_store_fini(struct shape_store *store)
{
	buffer_fini(&store->shapes);
	buffer_fini(&store->text);
	buffer_fini(&store->strings);
	array_fini(&store->starts);
	array_fini(&store->forms);
	array_fini(&store->string_offsets);
	key_map_fini(&store->shape_numbers);
	key_map_fini(&store->form_numbers);
	key_map_fini(&store->string_numbers);
}

static uint32_t add_row(struct shape_store *store, struct key_map *numbers, uint64_t key,
			struct table_row_array *rows, struct table_row row)
{
	uint32_t number = (uint32_t)rows->count;
	struct error unused;

	store->failed |=
		!array_add(rows, &unused, row) || !key_map_put(numbers, key, number, &unused);
	return number;
}

uint32_t shape_store_form(struct shape_store *store, int tag, uint32_t present, uint32_t valued)
{
	uint64_t key =
		((uint64_t)present << 32 | valued) * UINT64_C(0x9e3779b97f4a7c15) + (uint64_t)tag;
	const uint64_t *known = key_map_find(&store->form_numbers, key);

	if (known)
		return (uint32_t)*known;
	if (!store->forms.count)
		array_push(&store->forms, (struct table_row){ 0 });
	return add_row(store, &store->form_numbers, key, &store->forms,
		       (struct table_row){ { (uint64_t)tag, present, valued } });
}

uint32_t shape_store_string(struct shape_store *store, const char *text)
{
	uint64_t key = hash_text(0, text), offset = store->strings.size;
	const uint64_t *known = key_map_find(&store->string_numbers, key);

	if (known)
		return (uint32_t)*known;
	buffer_append(&store->strings, text, strlen(text) + 1);
	return add_row(store, &store->string_numbers, key, &store->string_offsets,
		       (struct table_row){ { offset } });
}

static struct bytes from(const struct buffer *buffer, size_t start)
{
	return BYTES(buffer_text(buffer) + start, buffer->size - start);
}

bool shape_store_keep(struct shape_store *store, uint32_t *shape, struct error *err)
{
	uint64_t key = hash_bytes(hash_bytes(0, from(&store->shapes, store->kept_shapes)),
				  from(&store->text, store->kept_text));
	const uint64_t *known = key_map_find(&store->shape_numbers, key);

	if (known) {
		*shape = (uint32_t)*known;
		buffer_truncate(&store->shapes, store->kept_shapes);
		buffer_truncate(&store->text, store->kept_text);
	} else {
		*shape = add_row(store, &store->shape_numbers, key, &store->starts,
				 (struct table_row){ { store->kept_shapes, store->kept_text } });
		store->kept_shapes = store->shapes.size;
		store->kept_text = store->text.size;
	}
	if (store->failed || store->shapes.failed || store->text.failed || store->strings.failed)
		return fail_no_memory(err);
	return store->shapes.size + store->text.size + store->strings.size <= STORE_SIZE_MAX ||
	       fail(err, ERR_LIMIT, "its types take over %d MiB", STORE_SIZE_MAX >> 20);
}
