/*
 * The parts of a running server. After server_init() the fields do not change; each part has its
 * own lock.
 */
#pragma once

#include "base/file.h"
#include "indexer/index/index.h"
#include "indexer/store/store.h"
#include "server/metrics.h"
#include "server/options.h"
#include "server/tasks.h"

/* Each lane has workers of its own, so that no kind of work waits behind a less urgent one. */
enum lane {
	LANE_FILES,   /* making files that requests wait for */
	LANE_QUERIES, /* answering the JSON API; these jobs may wait for LANE_FILES */
	LANE_SCAN,
	LANE_BACKGROUND, /* such as the type index */
	LANE_UPSTREAM,   /* the only workers that may use the network; they parse nothing */
	LANE_COUNT,
};

struct server {
	const struct options *options;
	struct workspace workspace;
	struct path store_dir;
	struct path temporary_dir; /* holds the index of -d :memory:; or is empty */
	struct metrics metrics;
	struct tasks tasks;
	struct index *index;
	struct store *store;
	struct pool *pools[LANE_COUNT];
	struct flights *flights;
	struct scanner *scanner;
	struct federation *federation;
	struct searcher *searcher;
	struct tokens *tokens; /* NULL without --token-file */
};

/* Call server_fini() whether or not this succeeds. `options` must outlive the server. */
MUST_CHECK bool server_init(struct server *server, const struct options *options,
			    struct error *err);
void server_fini(struct server *server);

/* Ends scanning and background work. Requests are still served. */
void server_stop_scanning(struct server *server);

/* Makes every job fail, now and from now on. */
void server_stop_jobs(struct server *server);
