/* Following a chain of types to a definition, and to its size. */
#pragma once

#include "inspector/dwarf/peel.h"
#include "inspector/types/index.h"

/* Void, a function, an array's descriptor, or a type that the file only declares. */
#define SIZE_UNKNOWN UINT64_MAX

/* Peels qualifiers and typedefs, and goes on to the definition if the file has one. */
MUST_CHECK bool type_resolve(struct type_index *index, Dwarf_Die *type, struct error *err);

/* An array without a bound has size 0. */
MUST_CHECK bool type_size(struct type_index *index, Dwarf_Die type, uint64_t *size,
			  struct error *err);
