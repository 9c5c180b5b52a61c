/* How Linux reports a crash on each CPU, where that differs: one row for each. */
#pragma once

#include "inspector/oops/line_pattern.h"

struct cpu_format {
	const struct arch *arch;
	const struct arch *arch_64; /* the row of the 64-bit CPU, if that is another */
	const char *signs[4];       /* patterns of lines that only its dump of registers has */
	const char *pc_line; /* the pattern of the pc, if the kernel prints no symbol for it */
	/* Space-separated functions after which its traces go on with the interrupted pc. */
	const char *exception_entries;
	bool only_64_bit;
	bool big_endian;         /* usually */
	bool little_endian_code; /* whatever the order of its data */
	bool warn_is_trap;       /* WARN() is an instruction that traps, rather than a call */
	bool code_follows_pc;    /* each dump may have its own, after its pc */
	bool links_to_call;      /* a saved return address is that of the call itself */
};

/* The CPU that printed this line of a dump, or NULL if the line does not tell. */
const struct cpu_format *cpu_format_of_line(const struct line_head *head);

/* For a CPU that Linux does not have, a row of zeros. */
const struct cpu_format *cpu_format_of_arch(const struct arch *arch);
