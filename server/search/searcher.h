/* Builds each kernel's search index in the background. */
#pragma once

#include "server/server.h"

/* Its work, in server->tasks, ends once scanner_is_stopping(). */
MUST_CHECK bool searcher_new(struct server *server, struct searcher **out, struct error *err);
MUST_CHECK bool searcher_start(struct searcher *searcher, struct error *err);
void searcher_free(struct searcher *searcher);

/* The background jobs that are running or still to run. */
uint64_t searcher_backlog(struct searcher *searcher);
