/* What it takes to read a CPU's code and registers in a kernel's report. */
#pragma once

#include "inspector/explain/memory_access.h"
#include "inspector/oops/report.h"

struct report_cpu {
	const struct arch *arch;
	uint8_t unit; /* the row is for code that is printed in numbers of this size; 0 for any */

	/* A general register is called this and its DWARF number, or as in `names`. Or NULL. */
	const char *prefix;
	const char *names;             /* space-separated, in the order of their DWARF numbers */
	access_decoder *decode_access; /* may be NULL */

	/* For disassembly; 0 if Capstone does not know the CPU. */
	uint8_t shortest, longest; /* instruction */
	int capstone_arch;
	unsigned mode, mode_64; /* for a 32-bit and for a 64-bit kernel */
	bool swaps_units;       /* that mode wants each number's least significant byte first */
	bool starts_whole;      /* the kernel has looked for the start of an instruction */
	const char *usual;      /* how the mnemonics of most compiled code begin; or NULL */

	/* If the CPU tells only the page of a fault, the size of that; or 0. */
	uint16_t fault_granule;
};

/* For a CPU that we do not know, and for NULL, a row of zeros. */
const struct report_cpu *report_cpu_find(const struct arch *arch, unsigned unit);

/* The register of this DWARF number in the report's dump, or NULL. */
const struct logged_register *report_cpu_register(const struct report_cpu *cpu,
						  const struct log_report *report, uint64_t number);
