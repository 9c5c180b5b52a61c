/* Qualified names, such as `std::vector<int>::iterator`. libdw cannot tell a DIE's parent. */
#pragma once

#include "base/buffer.h"
#include "base/key_map.h"
#include "inspector/dwarf/die.h"

/* What is known of the units that were asked about. A zeroed struct is empty. */
struct scopes {
	struct key_map units;   /* to whether they have scopes */
	struct key_map parents; /* from a DIE to a position in `dies` */
	ARRAY(Dwarf_Die) dies;
	Dwarf_CU *plain; /* the last unit that had none */

	struct key_map simplifying; /* from a unit to whether its names may lack their arguments */
	Dwarf_CU *literal;          /* the last whose names may not */
	struct key_map rebuilt; /* from a DIE of the others to 0, or 1 + a position in `names` */
	ARRAY(char *) names;

	struct key_map costly_hashes; /* fingerprint.c's, of types that many others may hold */
};

void scopes_fini(struct scopes *scopes);

/*
 * Sets *name to the DIE's qualified name, or NULL if it is anonymous. That is in `storage`, which
 * is overwritten; or `storage` is left empty, and it lasts as one from scopes_short_name() does.
 */
MUST_CHECK bool scopes_name(struct scopes *scopes, Dwarf_Die *die, struct buffer *storage,
			    const char **name, struct error *err);

/*
 * Sets *name to the DIE's name without a qualifier, or NULL. It has its template arguments even if
 * the compiler left them out, and is good as long as `scopes`.
 */
MUST_CHECK bool scopes_short_name(struct scopes *scopes, Dwarf_Die *die, const char **name,
				  struct error *err);
