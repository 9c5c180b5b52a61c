/* Builds each kernel's search index in the background, and searches them. */
#pragma once

#include "indexer/index/kernels.h"
#include "inspector/query.h"
#include "server/server.h"

/* Its work, in server->tasks, ends once scanner_is_stopping(). */
MUST_CHECK bool searcher_new(struct server *server, struct searcher **out, struct error *err);
MUST_CHECK bool searcher_start(struct searcher *searcher, struct error *err);
void searcher_free(struct searcher *searcher);

/* The background jobs that are running or still to run. It never waits. */
uint64_t searcher_backlog(struct searcher *searcher);

/*
 * Fills the page with hits for `text`, and adds "complete" and "files" to its list. `kinds` is as
 * in struct name_search. A release that is not served is ERR_NOT_FOUND. It may block.
 */
MUST_CHECK bool searcher_find(struct searcher *searcher, const struct kernel *scope,
			      const char *text, uint32_t kinds, struct page *page,
			      struct error *err);
