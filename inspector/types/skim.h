/*
 * Finds the named types of a C unit without libdw, which would decode each DIE again for its tag,
 * its name, its sibling and every other question. A kernel has millions of them.
 */
#pragma once

#include "inspector/dwarf/type_kind.h"
#include "inspector/dwarf/unit_header.h"
#include "inspector/types/variants.h"

struct sighting {
	struct type_copy copy;
	enum type_kind kind;
	const char *name; /* lives as long as the file */
	bool is_declaration;
};

typedef bool sighting_visitor(void *context, const struct sighting *sighting, struct error *err);

/* Visits types in functions too. */
MUST_CHECK bool unit_skim(Dwarf *dwarf, const struct unit_header *header, sighting_visitor *visit,
			  void *context, struct error *err);
