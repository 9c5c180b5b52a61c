/* The parameters that several questions about types take. */
#pragma once

#include "inspector/query.h"
#include "inspector/types/index.h"

/* A cursor in a list of types is the position of the name, and in these low bits, the variant's. */
enum {
	VARIANT_BITS = 24
};

/*
 * Runs `handler`, and keeps stored indexes from it where they would answer differently: they hold
 * no `exhaustive` variants, nor the offset of each DIE that an error in the DWARF may name.
 */
MUST_CHECK bool query_with_type_indexes(struct query *query, query_handler *handler,
					struct error *err);

/* The index of the file whose build id is in the parameter `name`: the stored one, or one made now.
 */
MUST_CHECK bool query_type_index(struct query *query, const char *name, struct type_index **out,
				 struct error *err);

/* Leaves *kind alone if there is no parameter `kind`. */
MUST_CHECK bool query_type_kind(const struct query *query, enum type_kind *kind, struct error *err);

/* Whether `name`, which may be NULL, passes the parameter `q`. */
bool query_wants_name(const struct query *query, const char *name);

/* Names with dots between them, each with any number of [N] after it. The last may be empty. */
bool is_member_path(const char *path);
