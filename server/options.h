/* The command line of relinfod. docs/relinfod.8 describes each flag. */
#pragma once

#include "server/networks.h"
#include "service/service.h"

/* Strings point into argv. Times are in seconds. */
struct options {
	struct service_config service;

	const char *listen_address; /* NULL: all */
	uint64_t port;
	uint64_t http_threads;
	uint64_t metadata_time;
	bool cors;
	const char *public_url; /* or NULL */
	struct network_array proxies;
	const char *home_redirect, *home_html;

	struct buffer upstream_urls; /* those of the flags, then DEBUGINFOD_URLS */

	const char *token_file;
	bool require_token;

	uint64_t body_size, upload_size, reply_space;
	uint64_t connections, client_connections;
	uint64_t idle_time;
	uint64_t queue_length;
	uint64_t hourly_work;

	uint64_t verbosity;
	bool help, version;
};

/* Call options_fini() whether or not this succeeds. */
MUST_CHECK bool options_init(struct options *options, int argc, char **argv, struct error *err);
void options_fini(struct options *options);

void options_print_help(void);
