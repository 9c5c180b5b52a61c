/*
 * The frames of every address, as an address index keeps them: a packed table of each struct here,
 * in this order, then the runs, and then the strings in blocks.
 *
 * A run is a stretch of addresses that have the same frames. Runs that follow one another make a
 * group, in which each is coded against the one before, and the first against zeros and the group's
 * stack. A run is these codes of packed/bits.h:
 *
 *	its length		0 ends the group
 *	a flag: a new stack	if so, the change in `stack`; `file` and `line` start again at 0
 *	a flag: a new file	if so, `file`; `line` starts again at 0
 *	the change in `line`
 *	`column`
 *
 * Most runs lie near the line that their function's row has, and in the same file. For them `file`
 * is 0, and `line` counts from there.
 */
#pragma once

#include <stdint.h>

enum {
	RUNS_PER_GROUP = 24,
	/* The orders of the codes, which suit the Linux kernel. */
	LENGTH_ORDER = 2,
	STACK_ORDER = 2,
	FILE_ORDER = 6,
	LINE_ORDER = 2,
	COLUMN_ORDER = 3,
};

struct run_state {
	uint32_t stack;
	uint32_t file; /* a path plus one; or 0 for the function's */
	uint32_t line, column;
};

/* A string is its offset plus one, and a row of another table its number plus one; 0 is none. */

/* By address. */
struct group_row {
	uint64_t address, first_bit, stack;
};

/* A function, and those that it is inlined into. */
struct stack_row {
	uint64_t call, caller; /* the caller is an earlier stack */
};

/* A function, and where it is inlined if it is. */
struct call_row {
	uint64_t function, path, line, column;
};

struct function_row {
	uint64_t name, linkage_name, path, line;
};

struct path_row {
	uint64_t text;
};
