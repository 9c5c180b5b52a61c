/* The kinds and names of a file's BTF types, through libbpf. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

struct btf;

/* Copies `bytes`. `base` is NULL, or what split BTF builds on; the result has its types too. */
MUST_CHECK bool btf_types_new(struct bytes bytes, const struct btf *base, struct btf **out,
			      struct error *err);
void btf_types_free(struct btf *types);

/* Whether this BTF continues another's, as a module's does its kernel's. */
bool btf_types_are_split(struct bytes bytes);

/* The highest id. Without `types`, it is the highest that the kernel allows. */
uint32_t btf_types_last_id(const struct btf *types);

struct btf_type_name {
	const char *kind, *name; /* both NULL if there is no such type */
};

/* `types` may be NULL. */
struct btf_type_name btf_types_name(const struct btf *types, uint32_t id);
