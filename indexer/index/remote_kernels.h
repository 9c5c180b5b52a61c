/* The kernels that repositories list, or did when they were read. */
#pragma once

#include "indexer/index/kernels.h"

enum kernel_state {
	KERNEL_READY,
	KERNEL_LISTED,
	KERNEL_FETCHING,
	KERNEL_GONE,
};

/* Plain data. */
struct kernel_status {
	struct kernel kernel;
	enum kernel_state state;
	bool is_indexed;      /* for the caller to set */
	uint64_t build;       /* as in struct remote_package; 0 for a kernel of no repository */
	uint64_t done, total; /* bytes of its packages that are read, and that are read or wanted */
};
DEFINE_ARRAY(kernel_status);

/* Appends an item for each build that passes the filter. A build's id may be unknown. */
MUST_CHECK bool index_list_remote_kernels(struct index *index, const struct kernel *filter,
					  struct kernel_status_array *kernels, struct error *err);
