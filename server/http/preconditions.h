/* Conditional GET and HEAD (RFC 9110, section 13), for a request that would otherwise succeed. */
#pragma once

#include <time.h>

#include "server/http/request.h"

/* The representation that would be sent. */
struct representation {
	const char *etag;
	bool has_date;
	time_t modified;
	/* Its bytes may have changed since any other date than that, even a later one. */
	bool only_own_date_counts;
};

enum precondition_verdict {
	PRECONDITIONS_HOLD,
	NOT_MODIFIED,
	PRECONDITION_FAILED,
};

/* In the order of section 13.2.2. */
enum precondition_verdict preconditions_evaluate(const struct request *request,
						 const struct representation *current);

/* Fails, with status 412. */
MUST_CHECK bool preconditions_refuse(struct request *request, const struct representation *current,
				     struct error *err);

/* Whether If-Match or If-None-Match names `etag`, and not `rather_than`. */
bool preconditions_name(const struct request *request, const char *etag, const char *rather_than);

/*
 * The Range header if it is to be obeyed, or NULL. A date in If-Range is never enough: the files of
 * one build id often have the same time.
 */
const char *preconditions_range(const struct request *request, const char *etag);
