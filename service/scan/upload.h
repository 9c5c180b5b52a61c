/* Adds a package to --upload-dir. */
#pragma once

#include "service/scan/scanner.h"

MUST_CHECK bool upload_check_name(const struct scan_rules *rules, const char *name,
				  struct error *err);

/*
 * Gives `fd`, an unnamed file in that folder, a checked name, and scans it. `answer` gets "name",
 * "build_ids" and "problems". A package that is no good as a whole is not kept. It blocks.
 */
MUST_CHECK bool upload_accept(struct scanner *scanner, const char *name, int fd, bool *is_new,
			      cJSON *answer, struct error *err);
