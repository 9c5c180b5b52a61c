/* The frames of one stack, innermost first, before they are symbolized. */
#pragma once

#include "base/array.h"

/* Its texts are static. */
struct unwound_frame {
	uint64_t pc, sp; /* unless `sp_known`, the lowest that SP can be */
	const char *method;
	const char *trampoline; /* "ftrace" or "kretprobe" if that hides the caller; or NULL */
	bool interrupted;       /* `pc` is no return address */
	bool sp_known, uncertain;
};

/* A zeroed struct is empty. */
struct backtrace {
	ARRAY(struct unwound_frame) frames;
	const char *end; /* static, as /unwind has it; NULL while the walk goes on */
	char end_detail[256];
};
