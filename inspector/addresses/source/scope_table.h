/* The functions of one unit that have code, and the calls that were inlined into them. */
#pragma once

#include "inspector/addresses/source/line_table.h"

enum {
	SCOPE_DEPTH_MAX = 512 /* of nested DIEs, and so of inlined calls */
};

struct scope {
	uint64_t die; /* in .debug_info: the offset of its DIE, or of that one's abstract origin */
	const char *name; /* NULL if it takes more than this unit's plain strings to tell */
	struct source_position call; /* if it is inlined */
	uint32_t parent;             /* private, as is the rest */
	uint32_t first_range, end_range;
	uint16_t depth;
	bool inlined;
};

/* A zeroed struct is empty. */
struct scope_table {
	ARRAY(struct scope) scopes;
	struct mapped_range_array ranges; /* both in the order of the DIEs */
	struct range_map functions;
	ARRAY(struct large_function) large; /* in the order of `scopes` */
};

/*
 * Takes the entries of range lists that it reads from *budget. Call scope_table_fini() whether or
 * not this succeeds.
 */
MUST_CHECK bool scope_table_init(struct scope_table *table, const struct unit_header *unit,
				 size_t *budget, struct error *err);
void scope_table_fini(struct scope_table *table);

/* The innermost scope that holds `address`, or NULL. *until is as for line_table_find(). */
const struct scope *scope_table_find(const struct scope_table *table, uint64_t address,
				     uint64_t *until);

/* The scope that this one was inlined into, or NULL. */
const struct scope *scope_table_caller(const struct scope_table *table, const struct scope *scope);
