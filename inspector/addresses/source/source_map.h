/*
 * From a file's addresses to functions, files and lines, through its DWARF. It needs no
 * .debug_aranges. A unit is read when an address first falls in it.
 *
 * A batch of random addresses touches most of a kernel's units, and libdw keeps tens of bytes for
 * each row of a line table. So this folder reads a unit itself, into compact tables.
 */
#pragma once

#include "inspector/addresses/source/scope_table.h"
#include "inspector/debug_file.h"

/* What is unknown is NULL or 0. The strings live as long as the file. */
struct source_frame {
	const char *function;
	const char *linkage_name; /* only beside `function` */
	const char *file;
	uint32_t line, column;
};

struct source_frames {
	/* If the unit's split DWARF is unread, why; a line may then be of an inlined function. */
	const char *split_problem;
	size_t count;
	struct source_frame items[SCOPE_DEPTH_MAX]; /* innermost first */
};

struct source_map;

/* The file owns the map. The errors are those of debug_file_dwarf(). */
MUST_CHECK bool source_map_of(struct debug_file *file, struct catalog *catalog,
			      struct source_map **out, struct error *err);

/*
 * There are no frames if the DWARF says nothing of `address`, or on failure: the unit that holds
 * it, or that may hold it, is damaged.
 */
MUST_CHECK bool source_map_find(struct source_map *map, uint64_t address,
				struct source_frames *frames, struct error *err);
