/* `relinfo oops --report`. */
#pragma once

#include "cli/oops/report_printer.h"
#include "cli/question.h"

/*
 * The options for standard output and the flag --all. A source comes from disk if its build is one
 * of the question's local files, and otherwise from its server.
 */
struct report_options report_options_of(struct question *question);

/* By the flags, and else by whether standard output is a terminal. */
bool report_command_is_wanted(const struct invocation *call);

/*
 * Asks /oops with `explain`, and prints the report; or with --json the answer. `plain` prints that
 * of a server which is too old to give reports.
 */
MUST_CHECK bool report_command_print(struct question *question, answer_printer *plain,
				     struct error *err);
