/* The functions that have code in a file, and the variables that have static storage. */
#pragma once

#include "inspector/types/definition.h"
#include "inspector/types/index.h"

/* In the order of their sections in compact DWARF. */
enum definition_kind {
	DEFINITION_FUNCTION,
	DEFINITION_VARIABLE,
	/*
	 * Each different function that has an abstract instance, whether or not it has code too.
	 * They have no location. CODE_INLINED marks one for each function that has no code.
	 */
	DEFINITION_INLINE_FUNCTION,
	DEFINITION_KIND_COUNT,
};

/* Those of one kind, by name and address. It is good as long as the file. */
struct definition_list {
	size_t count;

	/* The rest is private. */
	const struct definition *items;
	struct compact_dwarf *compact;
	const struct packed_table *table;
};

MUST_CHECK bool definition_list_of(struct type_index *index, struct catalog *catalog,
				   enum definition_kind kind, struct definition_list *list,
				   struct error *err);

/* `position` is below `count`. The name or the code alone is much cheaper. */
MUST_CHECK bool definition_list_get(const struct definition_list *list, size_t position,
				    struct definition *definition, struct error *err);
MUST_CHECK bool definition_list_name(const struct definition_list *list, size_t position,
				     const char **name, struct error *err);
enum function_code definition_list_code(const struct definition_list *list, size_t position);

/*
 * Replaces a function with its abstract instance, if it has one. An optimised instance may have
 * lost parameters, or have them in another order.
 */
MUST_CHECK bool function_origin(Dwarf_Die *function, const char *name, struct error *err);

/* Collects them from a real file. Set `scopes` and the locator's file, and zero the rest. */
struct definitions {
	struct scopes *scopes;
	struct locator locator;
	struct buffer qualified;
	struct key_map inlined;           /* the names and lines of those that are listed */
	struct definition_array unplaced; /* functions that are defined, and have no address */
	struct definition_array lists[DEFINITION_KIND_COUNT];
	Dwarf_CU *cu;     /* of the last function */
	bool in_assembly; /* that unit is */
};

void definitions_fini(struct definitions *definitions);

/* Takes any DIE. Sets *added to its item, which is good until the next call, or to NULL. */
MUST_CHECK bool definitions_note(struct definitions *definitions, Dwarf_Die *die, bool local,
				 struct definition **added, struct error *err);

/* Adds one whose name is from scopes_name(), with `qualified` as its storage. */
MUST_CHECK bool definitions_add(struct definitions *definitions, enum definition_kind kind,
				struct definition definition, struct error *err);

/* For a walk with WALK_LOCALS, whose context is a struct definitions. */
walk_visitor definitions_visit;

/* After the last DIE of the file's `units`: adds what its symbols tell, and sorts the lists. */
MUST_CHECK bool definitions_finish(struct definitions *definitions, struct debug_file *file,
				   struct catalog *catalog, const struct unit_array *units,
				   struct error *err);
