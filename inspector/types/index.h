/*
 * A file's types by name.
 *
 * Each unit has its own copy of every type that it uses: a kernel has a thousand of task_struct.
 * The index only notes where the copies are, in one quick pass. Which of them differ is worked out
 * when their name is first asked for.
 */
#pragma once

#include "inspector/debug_file.h"
#include "inspector/dwarf/scopes.h"
#include "inspector/dwarf/type_kind.h"
#include "inspector/dwarf/units.h"
#include "inspector/types/variants.h"

struct type_name {
	const char *text; /* qualified */
	enum type_kind kind;
	uint32_t copy_count; /* 0 if it is only declared */

	/* The rest is private. */
	uint32_t first_copy, last_copy;
	bool owns_text;
	struct type_variants variants[2];
};

struct type_index {
	struct debug_file *file;
	Dwarf *dwarf;
	struct unit_array units;
	struct scopes scopes;
	ARRAY(struct type_name) names; /* by name and then by kind */
	struct key_map alignments;     /* kept by alignment.c */

	/* The rest is private. */
	struct key_map positions; /* in `names` */
	ARRAY(struct type_copy) copies;
};

/* The file owns the index. ERR_BAD_INPUT says why a file has no DWARF to index. */
MUST_CHECK bool type_index_of(struct debug_file *file, struct catalog *catalog,
			      struct type_index **out, struct error *err);

/* NULL if the file neither defines nor declares it. */
struct type_name *type_index_find(const struct type_index *index, enum type_kind kind,
				  const char *text);

/* As type_index_find(), but a definition comes first, and C++ mixes up `struct` and `class`. */
struct type_name *type_index_find_alike(const struct type_index *index, enum type_kind kind,
					const char *text);

/* The order of `names`. */
int type_name_compare(const struct type_name *a, const struct type_name *b);

/* The different types of a name; the index owns them. A small file is always `exhaustive`. */
MUST_CHECK bool type_index_variants(struct type_index *index, struct type_name *name,
				    bool exhaustive, struct type_variants *out, struct error *err);

/* If *type is a declaration that the file defines elsewhere, replaces it with the definition. */
MUST_CHECK bool type_index_complete(struct type_index *index, Dwarf_Die *type, struct error *err);

/* ERR_BAD_INPUT, which names a .dwo file, if all of the file's types are in unread ones. */
MUST_CHECK bool type_index_check_whole(const struct type_index *index, struct error *err);
