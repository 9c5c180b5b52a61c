/* The source files that a file's DWARF names. */
#pragma once

#include "inspector/query.h"

enum {
	SAMPLE_UNITS_MAX = 4
};

/* A source as the DWARF spells it. */
struct source_name {
	const char *path;   /* with the unit's folder before it; it may still be relative */
	const char *tail;   /* the end of `path` that is relative to that folder; or all of it */
	const uint8_t *md5; /* 16 bytes, as a line table of DWARF 5 has them; or NULL */
	/* The canonical main files of the first units with relative paths; then NULL. */
	const char *samples[SAMPLE_UNITS_MAX + 1];
};

/*
 * Finds the source of "build_id" whose canonical path is the parameter "path". Its answer is text
 * for source_name_parse(), since a name need not be UTF-8. The names are read once for each
 * file.
 */
query_handler query_source_name;

/* `name` borrows from `answer`. */
MUST_CHECK bool source_name_parse(struct bytes answer, struct source_name *name, struct error *err);
