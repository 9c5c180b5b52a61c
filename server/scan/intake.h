/* Takes one file in: has a worker scan it, then logs and records what that found. */
#pragma once

#include "indexer/index/packages.h"
#include "server/server.h"

struct intake {
	struct package package;
	enum lane lane;
	unsigned threads;
	/* Told the share done now and then. It may be NULL. */
	void (*progress)(struct intake *self, double share);

	/* Results. */
	uint64_t elf_count, problem_count;
};

/* The package at `path`, as this server would record it. It borrows `path`. */
struct package intake_describe(const struct server *server, const char *path, struct stamp stamp);

/* A package this large may hold several xz blocks, so it gets every core. */
static inline bool intake_is_wide(struct stamp stamp)
{
	return stamp.size >= 16 * MIB;
}

static inline unsigned intake_threads(const struct server *server, struct stamp stamp)
{
	return intake_is_wide(stamp) ? (unsigned)server->options->concurrency : 1;
}

/*
 * A file that cannot be read is recorded as a problem, and that is success. Failure means that
 * nothing was recorded: the file changed meanwhile, we are stopping, the disk is full, or the index
 * cannot be written.
 */
MUST_CHECK bool intake_run(struct server *server, struct intake *intake, struct error *err);

/* The same, unless the file has been recorded by now, or another thread is at it: then it waits. */
MUST_CHECK bool intake_run_once(struct server *server, struct intake *intake, struct error *err);
