/*
 * With -gsimple-template-names clang calls `Box<int>` just `Box`, and leaves its arguments to the
 * DIE's children. This writes them out again, as clang itself would have.
 */
#pragma once

#include "base/buffer.h"
#include "inspector/dwarf/die.h"

struct type_namer {
	/* Appends the qualified name of a type. `depth` counts towards DIE_DEPTH_MAX. */
	bool (*append)(struct type_namer *self, Dwarf_Die *type, unsigned depth, struct buffer *out,
		       struct error *err);
};

/* Whether the unit's producer may have done that. gcc never does, and Rust means something else. */
bool unit_may_simplify_names(Dwarf_Die *root);

/* Appends such as `<int, 3>`, or nothing if the DIE is no instance of a template. */
MUST_CHECK bool template_arguments_append(Dwarf_Die die, struct type_namer *namer, unsigned depth,
					  struct buffer *out, struct error *err);
