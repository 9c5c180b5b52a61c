/* What the head of an answer to a download's GET means. */
#pragma once

#include "worker/jobs/http_get.h"

enum answer_kind {
	ANSWER_UNREAD,
	ANSWER_WITH_FILE,
	ANSWER_WITHOUT_FILE, /* and none is needed: a 304, or nothing lies after the offset */
	ANSWER_REDIRECT,
	ANSWER_REFUSED,
};

struct http_answer {
	enum answer_kind kind;
	uint64_t start; /* in the remote file, of the body */
	uint64_t end;   /* which the body must not pass */
	uint64_t due;   /* how far the body has to reach, as far as is known */
};

/* Fills in what `download` takes from the head. `err` is set for ANSWER_REFUSED. */
struct http_answer http_answer_read(const struct http_get *get, const struct download_job *job,
				    struct download *download, struct error *err);
