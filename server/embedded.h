/* The files of web/ and server/openapi/, which tools/embed builds into the program. */
#pragma once

#include "base/bytes.h"

struct embedded_file {
	const char *path; /* such as "web/index.html"; NULL ends the table */
	struct bytes contents;
};

extern const struct embedded_file embedded_files[];
