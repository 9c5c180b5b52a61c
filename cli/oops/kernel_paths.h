/* Shortens the paths of an answer's frames to start at the kernel's root, as in mm/slub.c. */
#pragma once

#include "base/json.h"
#include "base/key_map.h"

/* A zeroed struct is empty. */
struct kernel_paths {
	struct key_map roots; /* from a folder's hash to a bit for each top folder seen in it */
};

void kernel_paths_fini(struct kernel_paths *paths);

/* Learns where kernels were built from the frames of a result. Call it for all of them first. */
MUST_CHECK bool kernel_paths_learn(struct kernel_paths *paths, const cJSON *result,
				   struct error *err);

/* Appends the path of a frame of `result`, safe to print. One outside a kernel's tree stays whole.
 */
void kernel_paths_append(const struct kernel_paths *paths, const cJSON *result, const char *path,
			 struct buffer *out);
