/* The kernels of upstream servers, as one list with ours; and questions about one of them. */
#pragma once

#include "indexer/index/remote_kernels.h"
#include "service/upstream/inquiry.h"

/* It borrows from the inquiry, until that lists other kernels, and from the local array. */
struct merged_kernel {
	struct kernel kernel;
	const struct kernel_status *local; /* or NULL, and then these two are set */
	struct respondent *source;
	const cJSON *item;

	bool is_unread;        /* it is listed, or being fetched */
	uint64_t more_modules; /* on servers that have no vmlinux for them */
	size_t order;
};
DEFINE_ARRAY(merged_kernel);

/* The release and CPU of the filter. */
struct kernel kernel_of_filter(const struct file_filter *filter);

/* Sets each respondent's `kernels`, unless they are those of this scope already. It blocks. */
MUST_CHECK bool inquiry_list_kernels(struct inquiry *inquiry, const struct kernel *scope,
				     struct error *err);

/*
 * Appends the local kernels and the respondents' that pass the filter, in order of release, CPU
 * and build id. A build that several have is there once: the local one, or else one that is read.
 * `index` may be NULL if `local` is empty.
 */
MUST_CHECK bool kernels_merge(const struct inquiry *inquiry, const struct kernel *filter,
			      struct index *index, const struct kernel_status_array *local,
			      struct merged_kernel_array *merged, struct error *err);

/*
 * Appends the ids of the upstream builds of a release and CPU. If there are several, and `near` is
 * one of them or is packaged with one, only that one. It blocks.
 */
MUST_CHECK bool inquiry_find_builds(struct inquiry *inquiry, const struct file_filter *filter,
				    struct build_id_array *builds, struct error *err);

/*
 * As inquiry_ask(), with `target` and the scope's arguments. It leaves out a server that has only
 * other builds of the release, and one that would have to fetch what another has read, or we have
 * if `is_read_here`.
 */
MUST_CHECK bool inquiry_ask_within(struct inquiry *inquiry, const struct kernel *scope,
				   bool is_read_here, const struct buffer *target,
				   enum upstream_json expected, struct error *err);

/* Has the sources of the unread ones fetch them, and renews their `kernels`. It blocks. */
MUST_CHECK bool inquiry_fetch_kernels(struct inquiry *inquiry, const struct kernel *scope,
				      const struct merged_kernel_array *kernels, struct error *err);
