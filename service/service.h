/*
 * All that a server does but HTTP: it makes the parts, and gives each what it uses. After
 * service_init() the fields do not change, and the struct must not be moved.
 */
#pragma once

#include "service/derived/compressor.h"
#include "service/derived/index_builder.h"
#include "service/repository/lister.h"
#include "service/scan/scanner.h"
#include "service/search/searcher.h"
#include "service/sources/find.h"

/* Its strings and arrays must outlive the service. */
struct service_config {
	const char *database;  /* a path; ":memory:"; or NULL for the default */
	const char *store_dir; /* NULL: beside the index */
	struct store_config store;
	struct worker_config workers; /* but for its scratch folder, which is the store's */
	struct scan_config scan;
	struct upstream_config upstream;
	struct remote_config remote;
	struct source_config sources; /* but for what the others say already */
	uint64_t prefetch;
	bool no_search, no_indexes;
};

/* What the flags of relinfod start from. */
struct service_config service_config_default(void);

struct service {
	struct metrics metrics;
	struct index *index;
	struct store *store;
	struct workers workers;
	struct federation *federation;
	struct origin_opener origins;
	struct file_cache files;
	struct scanner scanner;
	struct fetcher fetcher;
	struct file_locator locator;
	struct query_runner queries;
	struct source_finder sources;
	struct searcher *searcher;

	/* The rest is private. */
	struct changed_origins changes;
	struct index_builder indexes;
	struct compressor compressor;
	struct remote remote;
	struct lister lister;
	struct search_context search;
	struct tasks tasks;
	struct single_flight work;
	struct failure_memo failures;
	struct open_entries open_entries;
	struct path store_dir;
	struct path temporary_dir; /* holds the index of ":memory:"; or is empty */
};

/* Call service_fini() whether or not this succeeds. A zeroed service may be finished too. */
MUST_CHECK bool service_init(struct service *service, const struct service_config *config,
			     struct error *err);
void service_fini(struct service *service);

/* Starts scanning and background work. */
MUST_CHECK bool service_start(struct service *service, struct error *err);

/* The files that wait to be indexed or compressed. It never waits. */
uint64_t service_backlog(struct service *service);

/* Ends scanning and background work. Requests are still served. */
void service_stop_scanning(struct service *service);

/* Makes every job fail, now and from now on. */
void service_stop_jobs(struct service *service);
