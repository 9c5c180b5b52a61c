/* Finds the source that a client asks for. docs/packages.md gives the rules. */
#pragma once

#include "indexer/index/origins.h"
#include "server/server.h"

/*
 * `path` is canonical (inspector/source_path.h). It blocks, and treats a miss during the first scan
 * as locate_local() does.
 */
MUST_CHECK bool source_locate(struct server *server, const struct build_id *id, const char *path,
			      struct origin *origin, struct error *err);
