/*
 * Collects a report's own pc, registers and code, which are one dump. A trace may hold more dumps,
 * of what was interrupted, and two CPUs may print theirs at once.
 */
#pragma once

#include "inspector/oops/code_rows.h"
#include "inspector/oops/cpu_formats.h"

/* A zeroed struct awaits its dump. */
struct register_dump {
	const struct cpu_format *cpu;
	struct code_reader code;
	bool closed;     /* to a pc and registers; most CPUs print the code after the trace */
	bool skips_code; /* between the pc and the registers of a later dump */
};

/* Reads a line that may be of the dump, and says whether it was. */
bool register_dump_read(struct register_dump *dump, struct log_report *report, const char *message,
			const struct line_head *head);

/* Whether the line is a pc that the dump's CPU prints with no symbol. */
bool register_dump_bare_pc(const struct register_dump *dump, const struct line_head *head,
			   uint64_t *address);

/* What follows is of something else. With `with_code`, so is any code, unless it is still owed.
 */
void register_dump_close(struct register_dump *dump, const struct log_report *report,
			 bool with_code);

/* A later dump begins, at its pc. Its code is passed over; the report's may follow the trace. */
void register_dump_pass_over(struct register_dump *dump, const struct log_report *report);

/* Completes the report. */
void register_dump_finish(const struct register_dump *dump, struct log_report *report);
