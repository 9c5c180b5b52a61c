/* All kernels: those whose files are indexed, and those that a repository only lists. */
#pragma once

#include "indexer/index/remote_kernels.h"
#include "service/repository/fetcher.h"

/* Appends an item for each that passes the filter, in order of release, CPU and build id. */
MUST_CHECK bool kernel_states_list(struct fetcher *fetcher, const struct kernel *filter,
				   struct kernel_status_array *kernels, struct error *err);

const char *kernel_state_name(enum kernel_state state);
