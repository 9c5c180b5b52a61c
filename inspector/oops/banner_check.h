/* Compares what a log says of its kernel's build with the banner of a vmlinux. */
#pragma once

#include "inspector/oops/report.h"

/* Fails if the log's banner, or the version on its "CPU:" line, is that of another build. */
MUST_CHECK bool banner_check(const char *banner, const struct logged_kernel *kernel,
			     struct error *err);
