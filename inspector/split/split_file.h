/*
 * The units in a .dwo file, or in a package of them, a .dwp (DWARF 5, sections 7.3.2 and 7.3.5).
 * GNU's forerunners of both, for DWARF 4, are read too.
 */
#pragma once

#include "base/key_map.h"
#include "base/spool.h"
#include "base/workspace.h"
#include "inspector/dwarf/abbreviations.h"

/* The sections of which each unit in a package has a part of its own. */
enum split_part {
	PART_UNITS,
	PART_ABBREV,
	PART_LINE,
	PART_STR_OFFSETS,
	PART_RNGLISTS,
	PART_COUNT,
};

struct split_unit {
	struct bytes parts[PART_COUNT];
	struct encoding encoding;
	bool is_type;
	uint64_t id;                     /* its DWO id, or its type's signature */
	uint64_t offset, first_die, end; /* in parts[PART_UNITS] */
	uint64_t abbrev_offset, type_offset;
};

struct split_file {
	struct elf_image image;
	struct bytes strings;
	ARRAY(struct split_unit) units;
	size_t compile_units;

	/* The rest is private. */
	struct spool inflated;
	struct key_map positions; /* in `units` */
	uint64_t budget; /* of bytes to read, as units can overlap and share their tables */
};

/* Borrows `bytes`, an ELF file. Call split_file_fini() whether or not this succeeds. */
MUST_CHECK bool split_file_init(struct split_file *file, struct bytes bytes,
				const struct workspace *workspace, struct error *err);
void split_file_fini(struct split_file *file);

/* NULL if the file has no such unit. */
const struct split_unit *split_file_find(const struct split_file *file, bool is_type, uint64_t id);

/* Over parts[PART_UNITS], from the unit's first DIE to its end. */
struct cursor split_unit_dies(const struct split_file *file, const struct split_unit *unit);

/* As abbreviations_init(). */
MUST_CHECK bool split_unit_abbreviations(const struct split_unit *unit, struct abbreviations *table,
					 struct error *err);
