/* The server's side of the job that reads what a repository sends. */
#pragma once

#include "service/remote/remote.h"
#include "worker/jobs/listing_job.h"

/* Appends the result that listing_job.h describes. `choice` may be NULL. It blocks. */
MUST_CHECK bool listing_run(const struct remote *remote, enum listing_input input,
			    const struct listing_choice *choice, struct region file,
			    struct buffer *result, struct error *err);

/* Closes a region's descriptor, for SCOPED. */
static inline void region_close(struct region *region)
{
	fd_close(&region->fd);
}

#define AUTO_REGION SCOPED(region_close) struct region
#define NO_REGION ((struct region){ .fd = -1 })

/* Puts the bytes in an unnamed file, which the caller owns. */
MUST_CHECK bool region_from_bytes(const struct remote *remote, struct bytes bytes,
				  struct region *file, struct error *err);
