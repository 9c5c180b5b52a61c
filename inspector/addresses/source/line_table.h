/* The line table of one unit, of DWARF 2 to 5, as rows to search by address. */
#pragma once

#include "base/range_map.h"
#include "inspector/addresses/source/line_files.h"

/* A line or column of 0 is unknown. */
struct source_position {
	uint32_t file, line, column;
};

/* A zeroed struct is empty. */
struct line_table {
	struct line_files files;
	ARRAY(struct row) rows;
	ARRAY(struct sequence) sequences;
	struct range_map by_address; /* to a sequence */
};

/* Call line_table_fini() whether or not this succeeds. */
MUST_CHECK bool line_table_init(struct line_table *table, const struct unit_header *unit,
				struct error *err);
/* The same, but it reads only `files`. */
MUST_CHECK bool line_table_init_files(struct line_table *table, const struct unit_header *unit,
				      struct error *err);
void line_table_fini(struct line_table *table);

/*
 * Of several rows for one address, this is the last. NULL if no row covers `address`. It lowers
 * *until as range_map_find_until() does.
 */
const struct source_position *line_table_find(const struct line_table *table, uint64_t address,
					      uint64_t *until);
