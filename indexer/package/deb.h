/*
 * The outer ar archive of a .deb, .ddeb or .ipk (deb(5)). We read it ourselves because we need each
 * part as a range of the file, to seek in it; libarchive only streams.
 */
#pragma once

#include "base/stream.h"

bool deb_has_magic(struct bytes head);

/* Finds the first part whose name starts with `prefix`. */
MUST_CHECK bool deb_find_part(struct region package, const char *prefix, struct region *part,
			      struct error *err);
