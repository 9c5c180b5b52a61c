/* Finds the source that a client asks for. docs/sources.md gives the rules. */
#pragma once

#include "service/sources/search.h"

/* Looks here and then upstream. It blocks, and waits for the first scan as locate() does. */
MUST_CHECK bool source_locate(const struct source_finder *finder, const struct relay_source *asker,
			      const struct build_id *id, const char *path,
			      struct found_source *found, struct error *err);
