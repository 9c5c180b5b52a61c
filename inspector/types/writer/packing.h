/* A real file's DWARF as compact DWARF in memory, of which its type index and its names are made.
 */
#pragma once

#include "inspector/types/definitions.h"
#include "inspector/types/writer/shape_store.h"
#include "inspector/types/writer/survey.h"

struct packing {
	struct type_index *index; /* the real file's */
	struct survey survey;
	struct shape_store store;
	struct table_row_array units, debug_sections;
	struct buffer nodes;            /* SECTION_NODES */
	struct definitions definitions; /* sorted, each with its unit and shape */
	struct compact_dwarf compact;   /* reads the sections before SECTION_NAMES */
	/* For each node; 0 for a declaration, and for an anonymous type that is no enum. */
	uint64_t *fingerprints;

	/* The rest is private. */
	struct buffer plain;    /* what `compact` reads */
	struct key_map inlined; /* 1 + the shape of each inline function that is listed */
};

/*
 * The file owns it. Sets *out to NULL if compact DWARF cannot stand for this file's:
 * docs/architecture.md says when.
 */
MUST_CHECK bool packing_of(struct debug_file *file, struct catalog *catalog, struct packing **out,
			   struct error *err);

/* Appends a section; those from SECTION_NAMES on are empty. `zstd` is for packed_blocks_write(). */
void packing_write_section(const struct packing *packing, enum compact_section section,
			   size_t group_size, ZSTD_CCtx *zstd, struct buffer *out);
