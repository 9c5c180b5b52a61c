/* What the ways of finding a source share: the question, and the judging of each answer. */
#pragma once

#include "indexer/index/sources.h"
#include "inspector/sources.h"
#include "service/lookup/queries.h"
#include "worker/jobs/source_jobs.h"

/* All of it is borrowed. */
struct source_config {
	struct string_array roots; /* from --source-root */
	bool disabled;
	const struct string_array *scanned_paths;
	const char *secret_file; /* is never served; or NULL */
	uint64_t size_limit;
};

/* Any thread may use it. */
struct source_finder {
	struct source_config config;
	const struct file_locator *locator; /* borrowed, as is `queries` */
	const struct query_runner *queries;
};

struct found_source {
	struct located_file file;
	/* A text that patches made is in no package: `file` only describes it, and this holds it.
	 */
	struct stored patched;
	const char *doubt; /* a constant: why it may not be what was compiled; or NULL */
};

#define FOUND_SOURCE_NONE ((struct found_source){ .patched = STORED_NONE })

void found_source_fini(struct found_source *found);

struct source_search {
	const struct source_finder *finder;
	const struct build_id *id;
	struct located_file debuginfo;
	struct source_name name;
	struct path canonical; /* of name.path */
	struct error refusal;  /* why the first candidate was turned down; or ERR_NONE */
	/* The right text is known to be out of reach, so only a checksum can vouch for another. */
	bool needs_checksum;
};

static inline bool source_may_go_on(const struct source_search *search)
{
	return !search->needs_checksum || search->name.md5;
}

/* One place to look. It fails with ERR_NOT_FOUND to let the next one try. */
typedef bool source_method(struct source_search *search, struct found_source *found,
			   struct error *err);

/* Notes `err` as the reason to give, and makes it ERR_NOT_FOUND, unless it may pass. Is false. */
bool source_refuse(struct source_search *search, struct error *err);

/* Refuses, and releases, a text that does not have the MD5 that the DWARF records. */
MUST_CHECK bool source_accept(struct source_search *search, struct found_source *found,
			      struct error *err);

/* The first of `candidates` that is accepted; or ERR_NOT_FOUND. */
MUST_CHECK bool source_accept_first(struct source_search *search,
				    const struct source_candidate_array *candidates,
				    struct found_source *found, struct error *err);

/* The caller owns `entry`. */
MUST_CHECK bool source_open(const struct source_search *search, const struct located_file *file,
			    enum encoding_need need, struct stored *entry, struct error *err);

/* Runs one of worker/jobs/source_jobs.h on `input`, which starts at offset 0. */
MUST_CHECK bool source_run_job(const struct source_search *search, job_handler *handler,
			       struct region input, struct bytes body, struct buffer *result,
			       struct error *err);

/* The patches that went into the debuginfo. */
struct series_choice source_series_choice(const struct source_search *search);
