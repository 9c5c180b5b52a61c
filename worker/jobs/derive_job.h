/* The job that makes something from one stored file, such as the list of its names. */
#pragma once

#include "indexer/store/entry.h"
#include "worker/jobs/worker.h"

typedef bool derive_function(struct debug_file *file, struct catalog *catalog, struct buffer *out,
			     struct error *err);

/* The descriptor is that of the entry under `key`. The result is what `function` writes. */
struct derive_job {
	code_reference function; /* a derive_function */
	struct store_key key;
	struct identity identity;
};

/* It asks for other files as a query does. */
job_handler run_derive_job;
