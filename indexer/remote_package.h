/* One package of a repository, and what has become of it. */
#pragma once

#include "indexer/listing.h"
#include "indexer/origin.h"

enum {
	/* A package that has been read has a digest for each piece of this size. */
	PACKAGE_CHUNK_SIZE = 64 << 10,
	/* For so long after the last repository dropped it, it is remembered in any case. */
	DROPPED_PACKAGE_SECONDS = 30 * 86400,
};

/* A file below a URL. Plain data. */
struct remote_file {
	struct path base; /* has no credentials. Empty if no repository offers the file */
	char path[1280];
	uint64_t size;
	struct checksum checksum;
};

/* Plain data. Times are seconds since 1970, or 0. */
struct remote_package {
	int64_t id;
	struct remote_file file;
	enum package_role role;
	char name[256];
	struct arch_name arch;
	uint64_t build;      /* a hash that it shares with those that were built with it */
	bool is_wanted;      /* a request has asked for it, and it has not been read since */
	uint64_t repository; /* a hash of the name of the one that `file` is in */
	bool needs_signature;
	char failure[512]; /* why the last attempt failed, if it did */
	uint64_t failures; /* in a row */
	int64_t retry_at, dropped_at;
	struct path kept;     /* its copy in --keep-dir; or empty */
	struct origin origin; /* `row` is 0 until it has been read */
};
DEFINE_ARRAY(remote_package);
