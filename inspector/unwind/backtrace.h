/* The frames of one stack, innermost first, before they are symbolized. */
#pragma once

#include "base/array.h"
#include "base/json.h"

/* Its texts are static. */
struct unwound_frame {
	uint64_t pc, sp; /* unless `sp_known`, the lowest that SP can be */
	const char *method;
	const char *trampoline; /* "ftrace" or "kretprobe" if it is in one of theirs; or NULL */
	bool interrupted;       /* `pc` is no return address */
	bool sp_known, uncertain;
};

/* A zeroed struct is empty. */
struct backtrace {
	ARRAY(struct unwound_frame) frames;
	const char *end; /* static, as /unwind has it; NULL while the walk goes on */
	char end_detail[256];
};

/* Adds to an item of `results` what the unwinder knows of it. */
void unwound_frame_to_json(const struct unwound_frame *frame, cJSON *result);

/* Adds "end" and "end_detail". */
void backtrace_end_to_json(const struct backtrace *trace, cJSON *answer);
