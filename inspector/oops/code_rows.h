/* The instructions that a kernel prints around the pc: "Code:" in the form of any CPU. */
#pragma once

#include "inspector/oops/report.h"

enum code_state {
	CODE_AWAITED,
	CODE_WORDS,     /* more lines of numbers may follow */
	CODE_ADDRESSED, /* lines of an address and an instruction may follow */
	CODE_ENDED,
};

/* A zeroed struct awaits the first line. */
struct code_reader {
	enum code_state state;
	struct logged_code code; /* in which `trapping` and `pc` count only if `marked` */
	bool marked;
	uint64_t next_address;
};

bool code_rows_start(const char *message);

/* Takes each line in turn, and says whether it was part of the code. */
bool code_rows_read(struct code_reader *reader, const char *message);

/* What was read, or nothing if the trapping instruction is not among it. */
struct logged_code code_rows_result(const struct code_reader *reader, bool is_page_fault);
