/* The source lines of a result. */
#pragma once

#include "cli/oops/report_page.h"

/*
 * Shows the innermost frame's line among its neighbours. If that is in a header, the line of the
 * .c file that it was inlined into follows. Where there is no source it says so.
 */
void source_print(struct report_page *page, const cJSON *result);

/* Only the one line, if it can be had. */
void source_print_briefly(struct report_page *page, const cJSON *result);
