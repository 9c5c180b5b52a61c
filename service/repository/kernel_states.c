#include "service/repository/kernel_states.h"

#include "base/text.h"
#include "indexer/index/locations.h"

const char *kernel_state_name(enum kernel_state state)
{
	static const char *const names[] = { [KERNEL_READY] = "ready",
					     [KERNEL_LISTED] = "listed",
					     [KERNEL_FETCHING] = "fetching",
					     [KERNEL_GONE] = "gone" };

	return names[state];
}

/* The build of a repository that the indexed kernel is. Those with a known id come first. */
static struct kernel_status *find_build(const struct kernel_status_array *builds, size_t count,
					const struct kernel *indexed)
{
	for (struct kernel_status *each = builds->items; each && each < builds->items + count;
	     each++) {
		const struct kernel *listed = &each->kernel;

		if (!each->is_indexed && text_equal(listed->release, indexed->release) &&
		    text_equal(listed->arch.text, indexed->arch.text) &&
		    (!listed->build_id.size || !indexed->build_id.size ||
		     build_id_equal(&listed->build_id, &indexed->build_id)))
			return each;
	}
	return NULL;
}

static bool is_local(const struct origin *origin)
{
	return origin->kind == ORIGIN_LOCAL;
}

static bool has_local_debuginfo(struct index *index, const struct kernel *kernel)
{
	struct located_file file;
	struct error ignored;

	return index_find(index, &kernel->build_id, ROLE_DEBUGINFO, is_local, &file, &ignored) &&
	       is_local(&file.origin) && file.elf.identity.debug_grade == DEBUG_FULL;
}

static void add_progress(struct fetcher *fetcher, struct kernel_status *status)
{
	struct fetch_progress running = fetcher_progress(fetcher, status->build);

	if (running.packages && status->state == KERNEL_LISTED)
		status->state = KERNEL_FETCHING;
	status->total += running.unasked;
	status->done += running.done;
	/* A package may have been recorded since the index was asked. */
	if (status->done > status->total)
		status->done = status->total;
}

static int compare_kernels(const void *left, const void *right)
{
	const struct kernel_status *a = left, *b = right;
	const struct kernel *x = &a->kernel, *y = &b->kernel;

	return strcmp(x->release, y->release)
		       ?: strcmp(x->arch.text, y->arch.text)
		       ?: strcmp(build_id_format(&x->build_id).text, build_id_format(&y->build_id).text)
		       ?: COMPARE(a->build, b->build);
}

bool kernel_states_list(struct fetcher *fetcher, const struct kernel *filter,
			struct kernel_status_array *kernels, struct error *err)
{
	struct index *index = fetcher->remote->index;
	AUTO_ARRAY struct kernel_array indexed = { 0 };

	if (!index_list_kernels(index, filter, &indexed, err) ||
	    !index_list_remote_kernels(index, filter, kernels, err))
		return false;

	size_t remote_count = kernels->count;
	ARRAY_FOREACH(each, kernels)
		add_progress(fetcher, each);
	ARRAY_FOREACH(each, &indexed) {
		struct kernel_status *build = find_build(kernels, remote_count, each);

		if (!build) {
			array_push(kernels, (struct kernel_status){ *each, KERNEL_READY,
								    .is_indexed = true });
			continue;
		}
		build->is_indexed = true;
		if (each->build_id.size)
			build->kernel = *each;
		if (build->state != KERNEL_READY && has_local_debuginfo(index, each))
			build->state = KERNEL_READY;
	}
	array_sort(kernels, compare_kernels);
	return array_check(kernels, err);
}
