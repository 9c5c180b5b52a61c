/* Makes entries of the addresses in a line. */
#pragma once

#include "inspector/oops/log_reader.h"

/* Adds those of the current line to its report and stack, and starts these if need be. */
MUST_CHECK bool entry_reader_read(struct log_reader *reader, struct error *err);
