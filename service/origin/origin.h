/* Opens an origin on a worker's behalf, and tells whether it is still as it was recorded. */
#pragma once

#include "service/origin/changed_origins.h"
#include "service/origin/rules.h"
#include "service/remote/read_package.h"
#include "service/upstream/federation.h"

/* Both are origin_filters, and may block. A file on a share that is down passes only the second. */
bool origin_is_current(const struct origin *origin);
bool origin_may_be_current(const struct origin *origin);

/* Whether there is a file at its path, changed or not. It may block. */
bool origin_exists(const struct origin *origin);

/*
 * The origin with the time that its file has now, if nothing else is known to have changed. It is
 * for extracting, which checks what it finds against the scan's digest.
 */
struct origin origin_as_touched(const struct origin *origin);

/* Never waits: ERR_WOULD_BLOCK unless the kernel's caches show that it is current. */
MUST_CHECK bool origin_check_quickly(const struct origin *origin, struct error *err);

/* All of it is borrowed. */
struct origin_opener {
	const struct scan_rules *rules;
	const struct workers *workers;
	struct federation *federation;
	struct remote *remote;
	struct changed_origins *changes;
};

/*
 * Gives the origin's bytes, or the output of its -Z command, which is cut short when `lane` stops.
 * The caller owns the descriptor, and the supplier that a repository's package may need for a
 * worker to read it. ERR_CONFLICT if a file has changed. It blocks.
 */
MUST_CHECK bool origin_open(const struct origin_opener *opener, const struct origin *origin,
			    enum lane lane, struct region *contents,
			    struct byte_supplier **supplier, struct error *err);

/* Whether those bytes are the one member, with no archive around it. */
static inline bool origin_opens_bare(const struct origin *origin)
{
	return origin->loose || origin->kind == ORIGIN_UPSTREAM;
}
