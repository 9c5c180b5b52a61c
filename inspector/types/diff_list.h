/* The list of the types that differ, which is made one name at a time. */
#pragma once

#include "inspector/query.h"
#include "inspector/types/index.h"

/* One of the different types that a name has on one side. */
struct diff_type {
	struct type_index *index;
	Dwarf_Die die;
	uint64_t fingerprint;

	/* The rest is private. */
	uint64_t source; /* a hash of its file's name */
	size_t next_fit; /* the position, plus one, of the next on its side that fits as it does */
	bool is_paired;
};
DEFINE_ARRAY(diff_type);

struct diff_list {
	struct query *query;
	struct page page;
	bool has_modules;                /* so each item says which files it is from */
	struct diff_type_array sides[2]; /* the old types of the name in hand, and the new */

	/* The rest is private. */
	const char *status; /* the only one wanted, or NULL */
	enum type_kind wanted_kind;
	const char *name;
	enum type_kind kind;
	uint64_t position;
};

/* Reads the filters and the page from the query. */
MUST_CHECK bool diff_list_init(struct diff_list *list, struct query *query, struct error *err);
void diff_list_fini(struct diff_list *list);

/*
 * Empties `sides` for the next name, and returns whether the filters and the page want it. `step`
 * rises from name to name.
 */
bool diff_list_start_name(struct diff_list *list, uint64_t step, enum type_kind kind,
			  const char *name);

/* Pairs the types in `sides`, and lists those that differ. */
MUST_CHECK bool diff_list_add_name(struct diff_list *list, struct error *err);

/* Adds `modules` to the answer: how many of each kernel's were compared. */
void diff_list_count_modules(struct diff_list *list, uint64_t from, uint64_t to);
