/* How to print a report. */
#pragma once

#include "base/json.h"

struct report_options {
	bool colours;
	bool all; /* every report and stack in full, and the frames that the kernel guessed */
	/*
	 * Appends the source file that a frame of the build `id` calls `path`. With NULL, no source
	 * is shown.
	 */
	bool (*read_source)(void *context, const struct build_id *id, const char *path,
			    struct buffer *out, struct error *err);
	void *context;
};
