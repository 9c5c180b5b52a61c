/*
 * The first pass over a file's DWARF: where its nodes are, with their labels, and which DIEs may
 * define a function or a variable. It also opens units for the second.
 */
#pragma once

#include "inspector/types/index.h"
#include "inspector/types/writer/raw_die.h"

struct surveyed_node {
	uint32_t offset, label;
	uint32_t skipped : 31;  /* how many nodes of its label come before it in its unit */
	uint32_t is_walked : 1; /* by unit_walk() with WALK_LOCALS */
};

/* Such a walk meets all of these. */
struct surveyed_symbol {
	uint32_t offset;
	bool local, is_abstract;
};

struct surveyed_unit {
	uint32_t first_node, first_symbol;
	struct raw_unit *raw; /* while it is open */
};

/* Set `index`, which is that of a real file, and zero the rest. It must not be moved. */
struct survey {
	struct type_index *index;
	struct debug_sections sections;
	struct cursor str_offsets;
	struct surveyed_unit *units; /* one for each of the index's, and one for the end */
	ARRAY(struct surveyed_node) nodes;
	ARRAY(struct surveyed_symbol) symbols;
	struct uint32_array buckets; /* for each few bytes of .debug_info, the next node */
};

/* The file has no supplement and no split units. ERR_UNSUPPORTED if it has type units. */
MUST_CHECK bool survey_run(struct survey *survey, struct error *err);
void survey_fini(struct survey *survey);

/* NULL if no node is at this offset in .debug_info. */
const struct surveyed_node *survey_find(const struct survey *survey, uint64_t offset);

/* The unit stays open until survey_close(). */
MUST_CHECK bool survey_open(struct survey *survey, size_t unit, struct raw_unit **out,
			    struct error *err);
/* The same for the unit that holds an offset in .debug_info. */
MUST_CHECK bool survey_open_at(struct survey *survey, uint64_t offset, struct raw_unit **out,
			       struct error *err);
void survey_close(struct survey *survey, size_t unit);
