/*
 * What the indexes of a repository say. A worker writes all of this; the server reads it, trusting
 * nothing.
 */
#pragma once

#include "base/build_id.h"
#include "base/checksum.h"
#include "base/cursor.h"

/* The index stores these numbers. */
enum package_role {
	PACKAGE_DEBUG,
	PACKAGE_CODE,          /* a kernel's image, or any package of programs */
	PACKAGE_UNSIGNED_CODE, /* passed over if its build has PACKAGE_CODE */
	PACKAGE_MODULES,
	PACKAGE_SOURCES,
	PACKAGE_ROLE_COUNT,
};

/* A package. No string is NULL, and all are borrowed. */
struct listing_entry {
	const char *fault; /* why it is left out, if it is. Only `name` then counts */
	const char *name, *version, *arch;
	const char *path;  /* below the repository's URL */
	const char *build; /* shared by the debug and code packages that were built together */
	const char *release, *flavour; /* of a kernel; else empty */
	const char *source, *source_version;
	struct {
		uint64_t size;
		struct checksum checksum;
		uint8_t role;
		uint8_t release_stated; /* by the index; else it is inferred from the name */
	} facts;
	struct bytes id_hashes; /* an int64_t for each build id that it declares */
};

MUST_CHECK bool listing_write(const struct listing_entry *entry, struct buffer *out,
			      struct error *err);

/* False at the end, and for a malformed entry, which fails the cursor. */
bool listing_read(struct cursor *entries, struct listing_entry *entry);

/* Stands for a build id in the index, so it must never change. A clash costs one download. */
int64_t listing_id_hash(const struct build_id *id);

/* Whether `path` names something below the URL that it is joined to. */
bool listing_path_is_safe(const char *path);

/* One form of an index file. Plain data. */
struct index_file {
	uint32_t number; /* shared by the forms of one index, which come in the order to try */
	uint64_t size;
	struct checksum checksum;
	char path[1024];
};
DEFINE_ARRAY(index_file);

/* What a Release or repomd.xml says. Its index files follow it. Plain data. */
struct release_facts {
	int64_t issued, valid_until; /* 0: not stated */
	char lacks[256];             /* a component that was asked for and is not there */
};

/* Which packages of an index are wanted. Plain data; the globs come beside it. */
struct listing_choice {
	char components[1024];   /* space-separated; empty for a flat repository */
	char architectures[512]; /* space-separated; "*" for all */
	uint8_t sources;         /* deb-src */
};
