/* Spells what lies at an offset from a pointer, such as `item->slots[3].value`. */
#pragma once

#include "inspector/types/record.h"

enum {
	MEMBER_PATHS_MAX = 8
};

struct pointer_use {
	const char *name;
	Dwarf_Die type; /* of the variable, which may be no pointer at all */
	uint64_t offset;
	unsigned size;  /* of the access */
	uint64_t index; /* how much of the offset came from a second register, if `is_indexed` */
	bool is_indexed;
};

struct member_path {
	char text[256];
	Dwarf_Die type;
	bool is_exact;  /* the access covers it, and nothing else */
	bool is_member; /* rather than only an element, or all that the pointer points to */
};

/* More than one means that they overlap, as in a union. None, that the type does not tell. */
struct member_paths {
	struct member_path items[MEMBER_PATHS_MAX];
	size_t count;
};

MUST_CHECK bool member_paths_find(struct type_index *index, const struct pointer_use *use,
				  struct member_paths *paths, struct error *err);
