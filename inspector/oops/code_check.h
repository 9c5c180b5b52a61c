/*
 * Compares a log's "Code:" with a file's, but for what a kernel changes in its code as it runs:
 * relocations, what lies between functions, and on x86 and arm64 alternatives, jump labels, ftrace,
 * kprobes, run-time constants and the like.
 */
#pragma once

#include "inspector/addresses/resolver.h"
#include "inspector/oops/report.h"

enum code_verdict {
	CODE_UNKNOWN, /* too little could be compared */
	CODE_SAME,
	CODE_NEARLY_SAME, /* it differs a little, on a CPU whose patches we do not know */
	CODE_DIFFERS,
};

/* `pc` is the file's address for the report's pc. `resolver` must be prepared. */
enum code_verdict code_check(const struct resolver *resolver, const struct log_report *report,
			     uint64_t pc);
