/* One function or variable of a file. */
#pragma once

#include "inspector/dwarf/location.h"

/* What is known of a function's code. Type indexes store these numbers. */
enum function_code {
	CODE_DESCRIBED, /* by its DIE. Every variable has this too */
	CODE_FOLDED,    /* it was found identical to another, and only a symbol places it */
	CODE_INLINED,   /* everywhere, so it has none of its own */

	/* These have a symbol, and no DIE that says more. */
	CODE_ALIAS,
	CODE_ASSEMBLY,
	CODE_UNDESCRIBED,
	CODE_COUNT,
};

struct definition {
	Dwarf_Die die;    /* see definition_has_die() */
	const char *name; /* qualified; never NULL */
	struct definition_place location;
	enum function_code code;
	uint32_t same_as; /* 1 + the position of the function whose code it shares, or 0 */

	/* For one that has no DIE. Only assembly has a file and a line. */
	const char *file;
	uint32_t line;
	bool is_global;

	/* The rest is for those who collect them. Such a one owns its `file`. */
	bool owns_name;
	bool local;           /* within a function */
	uint32_t unit, shape; /* in compact DWARF */
};
DEFINE_ARRAY(definition);

/* If not, `die` is the root of its unit for assembly, and otherwise void. */
static inline bool definition_has_die(const struct definition *definition)
{
	return definition->code < CODE_ALIAS;
}

static inline bool definition_is_external(struct definition *definition)
{
	return definition_has_die(definition) ? die_is_external(&definition->die)
					      : definition->is_global;
}

/*
 * Of libdw's DIE or its origins. It tells functions of one name apart, while each unit's copy of
 * one has the same.
 */
static inline uint32_t function_line(Dwarf_Die *function)
{
	Dwarf_Attribute found;
	uint64_t line;

	return die_attribute(function, DW_AT_decl_line, &found) && attribute_number(&found, &line)
		       ? (uint32_t)line
		       : 0;
}
