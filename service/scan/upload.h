/* Adds a package to --upload-dir. */
#pragma once

#include "service/scan/scanner.h"

MUST_CHECK bool upload_check_name(const struct scan_rules *rules, const char *name,
				  struct error *err);

/*
 * ERR_TOO_LARGE if --max-total-upload-size leaves no room for `size` bytes under that name; and
 * ERR_BUSY if it would, but for the `arriving` bytes of other uploads. It blocks.
 */
MUST_CHECK bool upload_check_room(const struct scan_context *scan, const char *name, uint64_t size,
				  uint64_t arriving, struct error *err);

/*
 * Gives `fd`, an unnamed file in that folder, a checked name, and scans it. `answer` gets "name",
 * "build_ids" and "problems". A package that is no good as a whole is not kept. It blocks.
 */
MUST_CHECK bool upload_accept(struct scanner *scanner, const char *name, int fd, bool *is_new,
			      cJSON *answer, struct error *err);
