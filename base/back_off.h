/* When to try again what has failed. */
#pragma once

#include "base/array.h"

/* Seconds to wait after so many failures in a row: 1, 2, 4 and so on, up to ten minutes. */
double back_off_seconds(uint64_t failures);

/* The latest failures, by keys of the caller's choice. Any thread may use it. */
struct failure_memo {
	pthread_mutex_t lock; /* guards all below */
	ARRAY(struct remembered_failure) failures;
};

#define FAILURE_MEMO_INIT ((struct failure_memo){ PTHREAD_MUTEX_INITIALIZER })

void failure_memo_fini(struct failure_memo *memo);

bool failure_memo_is_empty(struct failure_memo *memo);

/* Fails as `key` last did, until it is time to try again. */
MUST_CHECK bool failure_memo_check(struct failure_memo *memo, uint64_t key, struct error *err);

/* A transient cause holds for back_off_seconds(), and any other for the longest of those. */
void failure_memo_note(struct failure_memo *memo, uint64_t key, const struct error *cause);
