/*
 * A hash of a type's structure, which tells different types of one name apart.
 *
 * It covers kind, unqualified name, size, enumerators, and each member's name, place and type,
 * through all that the type holds by value. What it only points to counts by name, since one unit
 * may define that and another just declare it. So copies of a type agree across units and files.
 */
#pragma once

#include "base/key_map.h"
#include "inspector/dwarf/scopes.h"

/*
 * `memo` keeps the work on inner types from call to call; it is good while their files are open.
 * Copies of a type seldom share DIEs across units, so it may as well be emptied after each unit.
 */
MUST_CHECK bool type_fingerprint(struct key_map *memo, struct scopes *scopes, Dwarf_Die *type,
				 uint64_t *fingerprint, struct error *err);
