/* The functions that have code in a file, and the variables that have static storage. */
#pragma once

#include "inspector/dwarf/location.h"
#include "inspector/types/index.h"

/* In the order of their sections in compact DWARF. */
enum definition_kind {
	DEFINITION_FUNCTION,
	DEFINITION_VARIABLE,
	/*
	 * Each different function that has an abstract instance, whether or not it has code too.
	 * They have no location.
	 */
	DEFINITION_INLINE_FUNCTION,
	DEFINITION_KIND_COUNT,
};

struct definition {
	Dwarf_Die die;
	const char *name; /* qualified; never NULL */
	struct definition_place location;

	/* The rest is for those who collect them. */
	bool owns_name;
	bool local;           /* within a function */
	uint32_t unit, shape; /* in compact DWARF */
};
DEFINE_ARRAY(definition);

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

/* `position` is below `count`. The name alone is much cheaper. */
MUST_CHECK bool definition_list_get(const struct definition_list *list, size_t position,
				    struct definition *definition, struct error *err);
MUST_CHECK bool definition_list_name(const struct definition_list *list, size_t position,
				     const char **name, struct error *err);

/*
 * Replaces a function with its abstract instance, if it has one. An optimised instance may have
 * lost parameters, or have them in another order.
 */
MUST_CHECK bool function_origin(Dwarf_Die *function, const char *name, struct error *err);

/* Tells inline functions of one name apart, while each unit's copy of one has the same. */
static inline uint32_t inline_function_line(Dwarf_Die *function)
{
	uint64_t line = 0;

	die_number(function, DW_AT_decl_line, &line);
	return (uint32_t)line;
}

/* Collects them from DWARF. Set `scopes` and the locator's file, and zero the rest. */
struct definitions {
	struct scopes *scopes;
	struct locator locator;
	struct buffer qualified;
	struct key_map inlined; /* the names and lines of those that are listed */
	struct definition_array lists[DEFINITION_KIND_COUNT];
};

void definitions_fini(struct definitions *definitions);

/* Takes any DIE. Sets *added to its item, which is good until the next call, or to NULL. */
MUST_CHECK bool definitions_note(struct definitions *definitions, Dwarf_Die *die, bool local,
				 struct definition **added, struct error *err);

/* Adds one whose name is from scopes_name(), with `qualified` as its storage. */
MUST_CHECK bool definitions_add(struct definitions *definitions, enum definition_kind kind,
				struct definition definition, struct error *err);

/* After the last DIE. */
void definitions_sort(struct definitions *definitions);
