/* The command line of relinfod. docs/relinfod.8 describes each flag. */
#pragma once

#include "base/workspace.h"
#include "indexer/rules.h"

/* Strings point into argv. Times are in seconds. */
struct options {
	struct scan_rules rules;
	struct string_array paths; /* what to scan */
	struct string_array source_roots;
	uint64_t rescan_time, groom_time;
	uint64_t concurrency;
	uint64_t scan_checkpoint;
	bool regex_groom, max_groom, no_sources, no_search, passive;

	const char *database; /* NULL: the default */
	const char *store;    /* NULL: beside the index */
	uint64_t store_size;  /* 0: the default */
	uint64_t prefetch, min_free_percent;

	const char *listen_address; /* NULL: all */
	uint64_t port;
	uint64_t http_threads;
	uint64_t startup_wait;
	uint64_t metadata_time;
	uint64_t upstream_timeout, forwarded_ttl_limit;
	bool cors;
	const char *home_redirect, *home_html;

	const char *upload_dir, *token_file;
	bool require_token;

	struct limits limits;
	uint64_t job_time, job_memory;
	uint64_t body_size, upload_size;
	uint64_t connections, client_connections;
	uint64_t idle_time;
	uint64_t queue_length;

	uint64_t verbosity;
	bool log_json;
	bool help, version;
};

/* Call options_fini() whether or not this succeeds. */
MUST_CHECK bool options_init(struct options *options, int argc, char **argv, struct error *err);
void options_fini(struct options *options);

void options_print_help(void);
