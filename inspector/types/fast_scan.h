/*
 * Finds the named types of a C unit without libdw, which would decode each DIE again for its tag,
 * its name, its sibling and every other question. A kernel has millions of them.
 */
#pragma once

#include "inspector/dwarf/type_kind.h"
#include "inspector/dwarf/unit_header.h"
#include "inspector/types/variants.h"

struct named_type {
	struct type_copy copy;
	enum type_kind kind;
	const char *name; /* lives as long as the file */
	bool is_declaration;
};

typedef bool named_type_visitor(void *context, const struct named_type *named_type,
				struct error *err);

/* Visits types in functions too. */
MUST_CHECK bool unit_fast_scan(Dwarf *dwarf, const struct unit_header *header,
			       named_type_visitor *visit, void *context, struct error *err);
