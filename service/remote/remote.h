/*
 * How the server reaches repositories: with their credentials, no sooner than they allow, and
 * within what requests may cause. Any thread may call these.
 */
#pragma once

#include <stdatomic.h>

#include "indexer/index/remote_packages.h"
#include "indexer/store/store.h"
#include "service/remote/spec.h"
#include "worker/pool/download.h"

struct remote_config {
	struct string_array specs;        /* --repository */
	struct string_array globs;        /* --repository-packages */
	const char *auth_file, *keep_dir; /* or NULL */
	uint64_t prefetch;
	uint64_t wait;        /* seconds for which a request waits for a package */
	uint64_t downloads;   /* of packages for requests, at once */
	uint64_t hourly_size; /* of the downloads that requests cause */
};

/* A repository's server, or one of its mirrors. Times are by clock_now(). */
struct mirror {
	uint64_t key;
	unsigned failures;  /* in a row */
	double retry_at;    /* by our own back-off */
	double not_before;  /* by its Retry-After */
	struct error fault; /* the last */
};

struct remote {
	/* These are borrowed. */
	const struct remote_config *config;
	const struct workers *workers;
	struct index *index;
	struct store *store;
	struct metrics *metrics;

	struct repository_specs specs;
	struct path keep_dir; /* resolved; or empty */
	atomic_bool stopping;
	atomic_bool expects_listing; /* a repository that has never been read still may be */

	pthread_mutex_t lock; /* guards all below */
	ARRAY(struct mirror) mirrors;
	double allowance, allowance_time;
};

/* The borrowed half is set already. A zeroed struct may be finished. */
MUST_CHECK bool remote_init(struct remote *remote, struct error *err);
void remote_fini(struct remote *remote);

/*
 * Gets `path` below `base`, or `base` itself if that is NULL. It fills in the URL, credentials and
 * patience of `request`, and goes on after a cut for as long as each try brings more. A fault of
 * the network or the mirror as a whole is ERR_BUSY. It blocks.
 */
MUST_CHECK bool remote_get(struct remote *remote, const char *base, const char *path,
			   struct download_request request, struct download *out,
			   struct error *err);

/* The same for a small file, which is put in an unnamed one that the caller owns. */
MUST_CHECK bool remote_get_small(struct remote *remote, const char *base, const char *path,
				 struct validators unless, struct region *file,
				 struct download *out, struct error *err);

/* ERR_BUSY, with its last fault, if a mirror that has failed is not to be tried by `when`. */
MUST_CHECK bool remote_check_due(struct remote *remote, const char *base, double when,
				 struct error *err);

/*
 * For the downloads that requests cause: ERR_BUSY once --max-download-rate is used up. What is
 * charged may be more than is left, so that no package is too large ever to be fetched.
 */
MUST_CHECK bool remote_check_allowance(struct remote *remote, struct error *err);
void remote_charge(struct remote *remote, uint64_t size);
