/* One scan: finds the new and changed files under every path, and scans them on all cores. */
#pragma once

#include "service/scan/context.h"

/* Ends by forgetting the files that are gone, and logging one line of totals. */
void scan_pass_run(struct scan_context *scan);
