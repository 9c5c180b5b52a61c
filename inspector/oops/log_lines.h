/* A pasted log as plain lines: any encoding and line end, and no colour codes. */
#pragma once

#include "base/buffer.h"

/* Appends each line to `lines`, without the space around it and ended by a NUL. */
MUST_CHECK bool log_lines_split(struct bytes log, struct buffer *lines, struct error *err);
