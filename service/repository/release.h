/* The top of a repository, which vouches for all else: InRelease, Release or repomd.xml. */
#pragma once

#include "service/repository/listing_client.h"

struct release {
	/* Given. */
	const struct repository_spec *spec;
	const char *base;        /* the repository's URL, or a mirror's */
	const char *metalink;    /* see yum_read_mirrors(); or "" */
	struct validators known; /* makes the request conditional, and is replaced */

	/* Results. With `is_unchanged` there are no others. */
	bool is_unchanged;
	bool needs_signatures; /* of the packages, as it has none itself */
	struct release_facts facts;
	char folder[300]; /* below `base`: where the paths of the files start */
	/* Without a Release file, which only a trusted repository may lack, they have no checksum.
	 */
	struct index_file_array files;
};

void release_fini(struct release *release);

/* Gets it, checks its signature, and has a worker read it. It blocks. */
MUST_CHECK bool release_read(struct release *release, struct remote *remote, struct error *err);
