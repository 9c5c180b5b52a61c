/*
 * The one error convention: a fallible function returns bool and, on failure, fills the caller's
 * struct error. Reporting allocates nothing. Only the top of a request, job or command logs.
 */
#pragma once

#include <stdbool.h>

#include "base/cleanup.h"

enum error_kind {
	ERR_NONE,
	ERR_NOT_FOUND,
	ERR_BAD_REQUEST, /* the question is malformed */
	ERR_BAD_INPUT,   /* a file is malformed, or lacks what the question needs */
	ERR_UNSUPPORTED,
	ERR_LIMIT,       /* a file needs more than a configured limit allows */
	ERR_TOO_LARGE,   /* the question itself is over a limit */
	ERR_CONFLICT,    /* several answers fit, or a name is taken */
	ERR_BUSY,        /* may succeed later */
	ERR_WOULD_BLOCK, /* the caller must not wait, and the answer needs waiting for */
	ERR_IO,
	ERR_DISK_FULL,
	ERR_NO_MEMORY,
	ERR_SHORTAGE,  /* of descriptors or processes, say; or a worker was killed from outside */
	ERR_TIMED_OUT, /* the work took longer than a job may */
	ERR_CRASHED,   /* the process doing the work crashed */
};

struct error {
	enum error_kind kind;
	char message[1020];
};

void error_set(struct error *err, enum error_kind kind, const char *format, ...) PRINTF_LIKE(3, 4);

/* Appends ": " and the text of errno, which also chooses the kind. */
void error_set_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* Puts "CONTEXT: " before the message. */
void error_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* Whether the cause lies in the machine's state, so that the same input may succeed later. */
bool error_is_transient(const struct error *err);

/* Whether it is transient, and moreover says nothing at all about the input. */
bool error_is_shortage(const struct error *err);

/* Has `observer` called for each shortage that is set, on any thread. */
void error_on_shortage(void (*observer)(const struct error *cause));

static inline bool error_false(void)
{
	return false;
}

/* Each of these fills `err` and is false, for `return fail(...)`. */
#define fail_with(err, cause) (*(err) = *(cause), error_false())
#define fail(err, kind, ...) (error_set(err, kind, __VA_ARGS__), error_false())
#define fail_errno(err, ...) (error_set_errno(err, __VA_ARGS__), error_false())
#define fail_within(err, ...) (error_prefix(err, __VA_ARGS__), error_false())
#define fail_no_memory(err) fail(err, ERR_NO_MEMORY, "out of memory")
