/* Goes through the files of a package in order. Nothing here touches the file system. */
#pragma once

#include "base/workspace.h"

/* What a package has used of its limits; the walks of its nested archives share it. */
struct walk_budget {
	const struct limits *limits;
	uint64_t bytes, entries;
};

/* Counts `size` more bytes as unpacked. Once it has failed, it always does. */
MUST_CHECK bool walk_budget_spend(struct walk_budget *budget, uint64_t size, struct error *err);

/* A regular file or a hard link. All of it is good until the next call. */
struct walk_entry {
	const char *name;        /* starts with a slash; NULL after the last entry */
	const char *link_target; /* another name of the same file, or NULL */
	uint32_t position;       /* counts entries of every type */
	int64_t offset;          /* in the decompressed payload, or MEMBER_OFFSET_UNKNOWN */
	uint64_t size;           /* may be 0 where the archive does not say */
	bool bytes_elsewhere;    /* a hard link whose bytes are with another name */
	int64_t mtime;
	struct reader *contents;
};

struct walk;

MUST_CHECK bool walk_new(struct region package, unsigned threads, struct walk_budget *budget,
			 struct walk **out, struct error *err);
void walk_free(struct walk *walk);
DEFINE_AUTO_FREE(struct walk, walk_free)

/* It reports the end only once the whole payload has been read and found undamaged. */
MUST_CHECK bool walk_next(struct walk *walk, struct walk_entry *entry, struct error *err);

/* Whether an error came from the archive, rather than from what was done with an entry's bytes. */
bool walk_is_broken(const struct walk *walk);

/* The share of the package that has been read, from 0 to 1. */
double walk_progress(const struct walk *walk);
