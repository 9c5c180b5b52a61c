#include "service/lookup/early_misses.h"

#include "indexer/index/files.h"

enum {
	/* Each is looked up whenever the scan finds something. Any more are seen on the next run.
	 */
	WATCHED_MAX = 8
};

void early_misses_fini(struct early_misses *misses)
{
	array_fini(&misses->filters);
}

static bool is_of_kernel(const struct file_filter *filter)
{
	return filter->kinds == 1U << KIND_KERNEL;
}

static bool fail_for(const struct file_filter *filter, struct error *err)
{
	return fail(err, ERR_BUSY, "%s%s%s: " SCAN_MAY_FIND_IT,
		    is_of_kernel(filter) ? "vmlinux" : filter->name,
		    *filter->release ? " of release " : "", filter->release);
}

bool early_misses_check(struct early_misses *misses, const struct file_locator *locator,
			const struct file_filter *filter, struct identity_array *identities,
			struct error *err)
{
	/* The scan may have ended since the caller looked. */
	if (!scan_state_status(&locator->scan->state).first_scan_pending)
		return index_find_files(locator->index, filter, identities, err);
	misses->locator = locator;
	if (misses->filters.count < WATCHED_MAX) {
		if (!array_add(&misses->filters, err, *filter))
			return false;
	} else if (is_of_kernel(filter)) {
		misses->filters.items[0] = *filter;
	}
	return fail_for(filter, err);
}

static bool has_turned_up(const struct early_misses *misses)
{
	AUTO_ARRAY struct identity_array found = { 0 };
	struct error ignored;

	ARRAY_FOREACH(filter, &misses->filters)
		if (index_find_files(misses->locator->index, filter, &found, &ignored) &&
		    found.count)
			return true;
	return false;
}

bool early_misses_await(struct early_misses *misses, bool *again, struct error *err)
{
	if (*again)
		misses->filters.count = 0;
	while (misses->filters.count) {
		struct scan_state *state = &misses->locator->scan->state;
		struct scan_status status = scan_state_status(state);

		if (!status.first_scan_pending || has_turned_up(misses)) {
			misses->filters.count = 0;
			*again = true;
		} else if (!scan_state_await_change(state, status.changes, true, err)) {
			return fail_for(misses->filters.items, err);
		}
	}
	return true;
}
