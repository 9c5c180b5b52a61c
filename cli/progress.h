/* A bar on standard error, if that is a terminal. log_progress("") removes it. */
#pragma once

#include <stdint.h>

/* Such as "fetching 6.1.0 [####------]  42%". `share` is from 0 to 1. */
void progress_show(const char *verb, const char *subject, double share);
