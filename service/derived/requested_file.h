/*
 * Gets a derived file that a request waits for: from the store, or by having a worker of the
 * queries lane make it. Identical concurrent requests share that work. The file is made again when
 * the index has other copies of the files that went into it, or its base has changed.
 */
#pragma once

#include "service/lookup/queries.h"
#include "worker/jobs/derived_formats.h"

/* Plain data. */
struct requested_file_query {
	enum derived_kind kind; /* whose row has `make_file` */
	struct build_id id;
	struct build_id kernel; /* as in struct derived_request */
};

struct requested_file {
	struct stored entry;        /* plain, and its sizes are those of the contents */
	struct store_key version;   /* changes with the contents, and is alike on every server */
	struct located_file source; /* the debuginfo, or else the executable */
	struct derived_note note;
};

#define REQUESTED_FILE_NONE ((struct requested_file){ STORED_NONE })

static inline void requested_file_fini(struct requested_file *file)
{
	stored_fini(&file->entry);
}

/* `out` is REQUESTED_FILE_NONE. It blocks. */
MUST_CHECK bool requested_file_get(const struct query_runner *runner,
				   const struct requested_file_query *query,
				   struct requested_file *out, struct error *err);
