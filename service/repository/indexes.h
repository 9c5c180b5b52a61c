/* The index files that a release names. */
#pragma once

#include "service/repository/release.h"

/* Changes whenever reading them might give other entries. 0 if that cannot be told. */
uint64_t indexes_fingerprint(const struct release *release, const struct remote *remote);

/* Downloads and checks each, and appends what it lists (see listing.h). It blocks. */
MUST_CHECK bool indexes_read(const struct release *release, struct remote *remote,
			     struct buffer *entries, struct error *err);

/* Removes the downloads, once their entries are recorded. */
void indexes_discard(const struct release *release, const struct remote *remote);
