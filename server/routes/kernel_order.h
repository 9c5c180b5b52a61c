/* The orders in which kernels can be listed. Kernels that tie keep the order that they had. */
#pragma once

#include "service/upstream/upstream_kernels.h"

/* By version, whatever the flavour. */
MUST_CHECK bool kernels_sort_newest(struct merged_kernel_array *kernels, struct error *err);

/*
 * Those most like a release come first: its flavour, then the most leading numbers of its version,
 * then the fewest other versions in between.
 */
MUST_CHECK bool kernels_sort_near(struct merged_kernel_array *kernels, const char *release,
				  struct error *err);
