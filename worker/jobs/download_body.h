/* Writes the wanted part of a download to its file, and tells the server how far that has come. */
#pragma once

#include "worker/channel.h"
#include "worker/download_protocol.h"

#define REPORT_SECONDS 0.25

struct download_body {
	const struct download_job *job; /* borrowed, as are the next two */
	struct channel *channel;
	int fd;
	uint64_t position; /* in the remote file, of the next byte to come */
	struct download_progress progress;
	uint64_t reported;   /* `received`, at the last report */
	double reported_at;  /* when that was answered */
	double seconds_held; /* in all, by waiting for those answers */
};

static inline bool download_is_ranged(const struct download_job *job)
{
	return job->offset || job->size;
}

/* ERR_LIMIT if a remote file of this size is too large. */
MUST_CHECK bool download_check_size(const struct download_job *job, uint64_t size,
				    struct error *err);

/* Takes the bytes at `position`. */
MUST_CHECK bool download_body_write(struct download_body *body, struct bytes bytes,
				    struct error *err);

/* Reports if that is due. Fails if the server calls the download off. */
MUST_CHECK bool download_body_report(struct download_body *body, struct error *err);

/* Whether the Range has an end, and all up to there is written. */
bool download_body_is_full(const struct download_body *body);

/* Once no more will come: fails unless the Range is written, and `position` has reached `due`. */
MUST_CHECK bool download_body_check(const struct download_body *body, uint64_t due,
				    struct error *err);

/* As clock_now(), but it stands while the server holds us up, for which no sender is to blame. */
double download_body_clock(const struct download_body *body);
