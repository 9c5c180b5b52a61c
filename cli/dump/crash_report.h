/* The report of the crash in a dump's log. The rest of the log is sent nowhere. */
#pragma once

#include "cli/dump/loaded_modules.h"

/* A zeroed struct is empty. */
struct crash_report {
	struct answer answer; /* of /oops; empty if the log shows no crash */
	size_t others;        /* how many more reports the log has */
};

void crash_report_fini(struct crash_report *report);

/* It is the report that led to a panic, or else the last fatal one. */
MUST_CHECK bool crash_report_ask(struct kernel_data *data, const struct buffer *log,
				 const struct loaded_modules *modules, struct crash_report *report,
				 struct error *err);
