/*
 * Asking the upstream servers for what we lack. With none there is no federation: these
 * take NULL for it, and nothing is ever found. A failure is ERR_NOT_FOUND only if no server has the
 * file, or the request may not be passed on; one that is down or silent gives ERR_BUSY.
 *
 * An `asker` is NULL for a question of our own.
 */
#pragma once

#include "service/upstream/inquiry.h"

struct federation;

MUST_CHECK bool federation_new(struct upstream_context context, struct federation **out,
			       struct error *err);
void federation_free(struct federation *federation);

/* ERR_NOT_FOUND if this very server has passed the request on, and it has come back. */
MUST_CHECK bool federation_refuse_loop(const struct federation *federation,
				       const struct relay_source *asker, struct error *err);

/* Unless `may_block`, fails with ERR_WOULD_BLOCK if the file has not come from upstream before. */
MUST_CHECK bool federation_find(struct federation *federation, const struct relay_source *asker,
				const struct remote_name *name, bool may_block,
				struct located_file *found, struct error *err);

/* Whether the file has come from upstream before. It asks nobody, but may wait for the disk. */
bool federation_has(const struct federation *federation, const struct remote_name *name);

/* Gets an ORIGIN_UPSTREAM's bytes again. The caller owns the descriptor. It blocks. */
MUST_CHECK bool federation_open(struct federation *federation, const struct origin *origin,
				struct region *contents, struct error *err);

/* Appends the upstream servers' /metadata results. Returns whether they are all. It blocks. */
bool federation_search(struct federation *federation, const struct relay_source *asker,
		       const char *key, const char *value, cJSON *results);

/* For questions to the JSON API of upstream servers. It asks nothing yet; see inquiry_fini(). */
void federation_inquire(struct federation *federation, const struct relay_source *asker,
			struct inquiry *inquiry);
