/* Finds the source that a client asks for. docs/packages.md gives the rules. */
#pragma once

#include "service/lookup/queries.h"
#include "service/sources/disk.h"

/* Any thread may use it. */
struct source_finder {
	struct source_config config;
	const struct file_locator *locator; /* borrowed, as is `queries` */
	const struct query_runner *queries;
};

/* Looks here and then upstream. It blocks, and waits for the first scan as locate() does. */
MUST_CHECK bool source_locate(const struct source_finder *finder, const struct relay_source *asker,
			      const struct build_id *id, const char *path,
			      struct located_file *found, struct error *err);
