/*
 * Collects the patches of a source package into a series: named texts (named_texts.h) in the order
 * in which they apply. An item that is not `present` is a patch that the package's build may apply
 * by itself, so that the files which it names are in doubt.
 */
#pragma once

#include "base/workspace.h"
#include "indexer/debian_source.h"

/* From the debian.tar of format 3.0 (quilt). */
MUST_CHECK bool patch_series_of_tarball(struct region tarball, struct series_choice choice,
					const struct limits *limits, struct buffer *series,
					struct error *err);

/* From one patch, which may be compressed, such as the diff.gz of format 1.0. */
MUST_CHECK bool patch_series_of_file(struct region file, const char *name, struct buffer *series,
				     struct error *err);
