/*
 * Decides where reports and stacks begin and end.
 *
 * Few reports mark their end. So one lasts until the next heading, a task that cannot be its own,
 * or a silence. Where lines name their caller, each caller has a report of its own open.
 */
#pragma once

#include "inspector/oops/log_reader.h"

/* Makes this the current line, and reads all of it but its addresses. */
MUST_CHECK bool line_reader_enter(struct log_reader *reader, size_t number, const char *text,
				  const char *next, struct error *err);
