/* The shapes of compact DWARF as they are written, each kept once, with their forms and strings. */
#pragma once

#include "base/key_map.h"
#include "inspector/types/writer/rows.h"

/* A zeroed struct is empty. Running out of memory is sticky, until shape_store_keep(). */
struct shape_store {
	/* The shape in hand is appended to these two, after those that were kept. */
	struct buffer shapes, text;
	struct buffer strings;
	struct table_row_array starts; /* of each shape: SECTION_GROUPS, for groups of one */
	struct table_row_array forms, string_offsets;

	/* The rest is private. */
	size_t kept_shapes, kept_text;
	struct key_map shape_numbers, form_numbers, string_numbers;
	bool failed;
};

void shape_store_fini(struct shape_store *store);

uint32_t shape_store_form(struct shape_store *store, int tag, uint32_t present, uint32_t valued);
uint32_t shape_store_string(struct shape_store *store, const char *text);

/* How many bytes the shape in hand has so far. */
static inline size_t shape_store_pending(const struct shape_store *store)
{
	return store->shapes.size - store->kept_shapes + store->text.size - store->kept_text;
}

/* Ends the shape in hand, which is dropped if the store has its like, and gives its number. */
MUST_CHECK bool shape_store_keep(struct shape_store *store, uint32_t *shape, struct error *err);
