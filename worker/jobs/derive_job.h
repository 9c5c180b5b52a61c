/* The job that makes things from one stored file: its indexes, and the list of its names. */
#pragma once

#include "indexer/store/entry.h"
#include "worker/jobs/derived_formats.h"
#include "worker/jobs/remote_catalog.h"

/* The descriptor is that of the entry under `key`. */
struct derive_job {
	struct store_key key;
	struct identity identity;
	uint32_t kinds; /* a bit for each enum derived_kind */
	struct store_key index_keys[INDEX_KIND_COUNT];
};

enum {
	TELL_INDEX =
		AFTER_CATALOG_MESSAGES, /* a uint32_t enum index_kind, and the entry's descriptor */
};

/* It asks for other files as a query does. The result is the one kind that is no index, if any. */
job_handler run_derive_job;
