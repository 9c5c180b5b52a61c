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

/* The unit whose code holds `address`, or NULL. It reads no more of the DWARF. */
Dwarf_CU *source_map_unit(const struct source_map *map, uint64_t address);

/* Addresses that have the same frames. */
struct source_run {
	uint64_t start, end;
	uint32_t stack; /* the visitor's number for all but the position below; 0 if no function */
	const char *file;
	uint32_t line, column;
	bool starts_unit; /* so the `file` of each earlier run has been freed */
};

struct source_visitor {
	/* Gives a number other than 0 to the frames of the first run in a scope. */
	bool (*stack)(struct source_visitor *self, const struct source_frames *frames,
		      uint32_t *number, struct error *err);
	bool (*run)(struct source_visitor *self, const struct source_run *run, struct error *err);
};

/*
 * Visits every address that has frames, holding one unit in memory at a time. It fails if
 * source_map_find() would for any address, or would give a `split_problem`. It frees the strings
 * that source_map_find() has given.
 */
MUST_CHECK bool source_map_walk(struct source_map *map, struct source_visitor *visitor,
				struct error *err);
