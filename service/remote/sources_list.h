/* apt's notations for repositories, as in sources.list(5), and our line for an rpm repository. */
#pragma once

#include "service/remote/spec.h"

/* Any number of lines, with comments. No message holds a password. */
MUST_CHECK bool sources_read_lines(struct repository_specs *specs, const char *text,
				   struct error *err);

MUST_CHECK bool sources_read_deb822(struct repository_specs *specs, const char *text,
				    struct error *err);
