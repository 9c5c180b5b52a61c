/* The kinds of type that have names, and the ids by which the API refers to one type. */
#pragma once

#include "inspector/dwarf/die.h"

/* Indexes may store these numbers: never renumber them. */
enum type_kind {
	TYPE_NONE, /* a pointer, an array, a qualifier, a function, or no type at all */
	TYPE_STRUCT,
	TYPE_UNION,
	TYPE_CLASS,
	TYPE_ENUM,
	TYPE_TYPEDEF,
	TYPE_BASE,
	TYPE_KIND_COUNT,
};

enum type_kind type_kind_of_tag(int tag);

static inline enum type_kind type_kind_of(Dwarf_Die *die)
{
	return type_kind_of_tag(die_tag(die));
}

static inline bool type_kind_has_members(enum type_kind kind)
{
	return kind == TYPE_STRUCT || kind == TYPE_UNION || kind == TYPE_CLASS;
}

/* NULL for TYPE_NONE. */
const char *type_kind_name(enum type_kind kind);
/* TYPE_NONE if the word names none. */
enum type_kind type_kind_parse(const char *word);

/* Whether the DIE only says that the type exists: a declaration, or the stub of a type unit. */
bool type_is_declaration(Dwarf_Die *die);

/* The DIE's offset in hexadecimal, after `s` in the supplement or `t` in .debug_types. */
struct type_id {
	char text[20];
};

/* `dwarf` is the main file's, even for a DIE of its supplement. */
struct type_id type_id_of(Dwarf *dwarf, Dwarf_Die *die);

/* One of the two is NULL. ERR_BAD_REQUEST if `id` is malformed; ERR_NOT_FOUND if no type is there.
 */
MUST_CHECK bool type_id_find(Dwarf *dwarf, struct compact_dwarf *compact, const char *id,
			     Dwarf_Die *die, struct error *err);
