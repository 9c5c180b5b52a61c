/* Answers a worker's remote_catalog during one job: finds the files that it asks for. */
#pragma once

#include "service/files/file_cache.h"
#include "service/lookup/early_misses.h"
#include "service/lookup/upstream_matches.h"

struct catalog_server {
	const struct file_locator *locator;
	const struct file_cache *files;
	/*
	 * Whether to refuse a file that needs a wait for the scan or for upstream, so that the wait
	 * holds no worker. The job must then be run again for as long as catalog_server_await()
	 * says.
	 */
	bool defers;
	/* In place of that: nothing is fetched. A file that would have to be is ERR_WOULD_BLOCK. */
	bool stays_local;
	ARRAY(struct deferred) deferred;
	ARRAY(struct file_filter) kernels; /* that were refused, as they must be fetched first */
	size_t kernels_awaited;
	struct error refusal;   /* of a file in this run, for a cause that may pass */
	struct error unfetched; /* why the job's answer lacks something, and so must not be used */
	struct build_id_array unindexed;  /* the files whose indexes the job has missed */
	struct upstream_matches upstream; /* asked only if it `defers` */
	struct early_misses misses;       /* what upstream lacks too */
};

void catalog_server_fini(struct catalog_server *server);

/* A job's on_message, whose context is the catalog_server. A shortage ends the job. */
MUST_CHECK bool catalog_server_answer(void *server, struct channel *channel,
				      struct message *message, struct error *err);

/* Whether the bytes of a file can be had without a download. */
bool file_is_at_hand(const struct file_cache *files, const struct located_file *file);

/* Waits for the files that the last run was refused. Returns whether to run the job again. */
bool catalog_server_await(struct catalog_server *server);
