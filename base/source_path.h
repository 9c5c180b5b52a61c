/* The paths under which clients, packages and DWARF are matched. */
#pragma once

#include "base/file.h"

/*
 * The one spelling of a path: it starts with a slash, and has no ".", ".." or empty part. This is
 * done to the text alone, as in RFC 3986, section 5.2.4. False if the result is too long.
 */
MUST_CHECK bool source_path_canonical(const char *path, struct path *canonical);

/* Joins as DWARF does: an absolute part, also one from Windows, replaces what came before it. */
void source_path_append(struct buffer *path, const char *part);
