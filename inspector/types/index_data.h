/* What an index of types holds. index.h has the questions that it answers. */
#pragma once

#include "inspector/debug_file.h"
#include "inspector/dwarf/scopes.h"
#include "inspector/dwarf/type_kind.h"
#include "inspector/dwarf/units.h"
#include "inspector/types/variants.h"

struct type_name {
	const char *text; /* qualified */
	enum type_kind kind;
	uint32_t copy_count; /* 0 if it is only declared; a stored index counts the first variant's
			      */

	/* The rest is for those who fill the index. */
	uint32_t first_copy, last_copy;
	void *declaration; /* the address of such a DIE, or NULL */
	bool owns_text, is_sorted;
	struct type_variants variants[2];
};

/* The order of `names`. */
static inline int type_name_compare(const struct type_name *a, const struct type_name *b)
{
	return strcmp(a->text, b->text) ?: (int)a->kind - (int)b->kind;
}

struct type_index {
	struct debug_file *file;
	Dwarf *dwarf;                  /* of a real file; else NULL */
	struct compact_dwarf *compact; /* of a stored index; else NULL */
	struct unit_array units;       /* see type_index_read_units() */
	struct scopes scopes;
	ARRAY(struct type_name) names; /* see type_index_name() */
	struct key_map alignments;     /* kept by alignment.c */

	/* The rest is for those who fill the index. */
	ARRAY(struct type_copy) copies;
	struct uint32_array sorted; /* the positions of the names that may have variants */
};
