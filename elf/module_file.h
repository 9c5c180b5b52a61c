/* Reading a file whole, undoing the compression that `make modules_install` may have applied. */
#pragma once

#include "base/spool.h"
#include "base/workspace.h"

/* The length of the .xz, .zst or .gz that ends a compressed module's name, or 0. */
size_t module_file_suffix_length(const char *name);

/*
 * Replaces the contents of `out` with all of `in`, and seals it. If `may_be_compressed`, the bytes
 * themselves decide whether they are. `size` is what `in` is expected to hold.
 */
MUST_CHECK bool module_file_load(struct reader *in, uint64_t size, bool may_be_compressed,
				 const struct limits *limits, struct spool *out, struct error *err);
