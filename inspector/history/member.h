/* Follows a path such as se.load.weight or rq[1].nr through a type. */
#pragma once

#include "inspector/types/lookup.h"

/* Where a path that leads nowhere stops. It is good as long as the type's file. */
struct dead_end {
	Dwarf_Die type;   /* which lacks the rest */
	const char *rest; /* of the path */
};

/*
 * Adds `type` and the fields of describe_place() to `facts`, or for an enum those of
 * describe_value(). If there is no such member, it adds nothing and fills `end`; else end->rest is
 * NULL. The path is well formed. `type` is resolved, as type_lookup_resolved() does.
 */
MUST_CHECK bool member_describe(const struct found_type *type, const char *path, cJSON *facts,
				struct dead_end *end, struct error *err);

typedef void member_visitor(void *context, const char *name);

/* Visits each name that a path could go on with. */
MUST_CHECK bool member_names(struct type_index *index, Dwarf_Die type, member_visitor *visit,
			     void *context, struct error *err);
