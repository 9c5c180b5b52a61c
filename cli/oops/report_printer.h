/* An answer of /oops as a report for people. */
#pragma once

#include "cli/oops/report_options.h"

/* Whether standard output is a terminal whose user has not refused colours. */
bool report_may_colour(void);

/* The answer may lack any field, and its text is untrusted. */
MUST_CHECK bool report_print(const cJSON *answer, const struct report_options *options,
			     struct buffer *out, struct error *err);
