/*
 * Looks into the BTF that a module's builds on. Each version of pahole has written scalars its own
 * way: with or without floats, 64-bit enums, or a sign for char. One that a module wrote otherwise
 * would give it a copy of every struct that holds one.
 */
#pragma once

#include "base/key_map.h"
#include "inspector/btf/make/shape.h"

/* A zeroed struct is empty, and stands for no base. */
struct base_types {
	struct btf *btf;      /* borrowed */
	struct key_map ids;   /* of scalars, by a hash of what all their forms share */
	struct key_map known; /* hashes of the structs and unions, and of their names alone */
};

/* `btf` may be NULL. Call base_types_fini() whether or not this succeeds. */
MUST_CHECK bool base_types_init(struct base_types *base, struct btf *btf, struct error *err);
void base_types_fini(struct base_types *base);

/* The base's form of an integer, float or enum, or NULL. An enum's values follow from `values` on.
 */
const struct btf_type *base_types_find_scalar(const struct base_types *base,
					      const struct part *scalar, const struct part *values);

/* Whether it has a struct or union of that name, but none of that size and number of members. */
bool base_types_define_otherwise(const struct base_types *base, const struct part *record);
