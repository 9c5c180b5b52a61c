/*
 * What a job looked up in the index, with a digest of what the index held then. The job's result
 * holds for as long as the digests do: so until a better copy, or a file that was missing, arrives.
 */
#pragma once

#include "indexer/index/index.h"
#include "inspector/catalog.h"
#include "worker/channel.h"

/* Plain data. */
struct dependency {
	uint32_t question;         /* ASK_FILE, ASK_MATCHES or ASK_SPLIT */
	struct file_filter filter; /* for ASK_FILE, only `near` is set, to the build id */
	uint8_t digest[16];
};
DEFINE_ARRAY(dependency);

/* Adds what a worker's message to its catalog asks about. Call it before that is answered. */
MUST_CHECK bool dependencies_note(struct index *index, const struct message *message,
				  struct dependency_array *list, struct error *err);

/* Sets *unchanged to whether the index would still give the same answers. */
MUST_CHECK bool dependencies_check(struct index *index, const struct dependency_array *list,
				   bool *unchanged, struct error *err);
