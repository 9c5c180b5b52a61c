/* A pasted log as plain lines: any encoding and line end, no colour codes, and no JSON around it.
 */
#pragma once

#include "base/buffer.h"

/*
 * Appends each line to `lines`, without the space around it and ended by a NUL. A log that has lost
 * its line ends is split at the kernel's times, and sets *was_one_line.
 */
MUST_CHECK bool log_lines_split(struct bytes log, struct buffer *lines, bool *was_one_line,
				struct error *err);

/* Why an input in which nothing was found has nothing. */
const char *log_lacks_trace(struct bytes log);
