/* Makes BTF from a file's DWARF, with the types, functions and variables that pahole would give. */
#pragma once

#include "inspector/derived_file.h"

struct btf;

/*
 * Appends to the contents of `out`, and warns there of what is left out. The result is split BTF
 * on `base`, unless that is NULL. `base` must have passed btf_types_check().
 */
MUST_CHECK bool btf_from_dwarf(struct debug_file *file, struct catalog *catalog, struct btf *base,
			       struct derived_file *out, struct error *err);
