/* What is derived from files and kept in the store. Each kind is a row of one table. */
#pragma once

#include "worker/jobs/derive_job.h"
#include "worker/pool/pool.h"

enum derived_kind {
	DERIVED_NAMES, /* what a search can find; service/search/ joins those of a kernel */
};

struct derived_format {
	const char *name;
	uint32_t version;      /* raise it whenever the bytes change their meaning */
	derive_function *make; /* runs in a worker */
};

extern const struct derived_format derived_formats[];

/*
 * The key of what is derived from `inputs`. `option` is whatever else shapes it. The key changes
 * with the format, the relocator, and the limits that decide which files can be read.
 */
struct store_key derived_key(enum derived_kind kind, struct store_key inputs, uint64_t option,
			     const struct worker_config *workers);
