/*
 * Works out one file of a tree after a series (patch_series.h), without the rest of the tree. Only
 * the changes that bear on that file are applied. Paths are canonical.
 */
#pragma once

#include "base/buffer.h"

/*
 * Appends, as named texts with no text, the files of the unpatched tree on which the result
 * depends: `path` first, then the names that it is renamed or copied from, or may be taken for.
 * Appends nothing if the series leaves `path` alone.
 */
MUST_CHECK bool patched_file_inputs(struct bytes series, const char *path, struct buffer *inputs,
				    struct error *err);

/*
 * `inputs` is that list with the texts filled in, of those files that exist. Appends the result to
 * `out`. ERR_NOT_FOUND if there is no such file afterwards; ERR_BAD_INPUT names the patch at fault.
 */
MUST_CHECK bool patched_file_make(struct bytes series, struct bytes inputs, struct buffer *out,
				  struct error *err);
