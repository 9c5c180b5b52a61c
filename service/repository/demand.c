#include "service/repository/demand.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"
#include "indexer/index/kernels.h"

enum {
	WANTED_MAX = 64
};

static bool fail_for(const struct remote_package *package, struct error *err)
{
	return fail(err, ERR_BUSY, "%s cannot be fetched just now: %s", package->name,
		    package->failure);
}

/* A package that has failed is passed over until its delay ends. */
static bool want(struct fetcher *fetcher, const struct remote_package_array *needs,
		 struct error *err)
{
	struct remote *remote = fetcher->remote;

	if (needs->count && fetcher->scan->config->passive)
		return fail(err, ERR_BUSY,
			    "%s has not been fetched, and a --passive server fetches none",
			    needs->items->name);

	/* A kernel's packages are granted together. */
	bool allowed = remote_check_allowance(remote, err);
	ARRAY_FOREACH(package, needs) {
		bool is_new;

		if (package->is_wanted || package->retry_at > time(NULL))
			continue;
		if (!allowed || !index_want(remote->index, package->id, WANTED_MAX, &is_new, err))
			return false;
		remote_charge(remote, is_new ? package->file.size : 0);
		fetcher_note_change(fetcher);
	}
	return true;
}

static bool fail_for_time(struct fetcher *fetcher, const struct remote_package *package,
			  struct error *err)
{
	struct fetch_progress progress = fetcher_progress(fetcher, package->build);

	if (*package->failure && !progress.packages)
		return fail_for(package, err);
	return fail(err, ERR_BUSY, "%s (%s) is being fetched: %" PRIu64 "%% is done", package->name,
		    text_of_size(package->file.size).text,
		    100 * progress.done / (progress.total ?: 1));
}

static bool await_package(struct fetcher *fetcher, int64_t id, double deadline, struct error *err)
{
	struct remote_package package;

	for (;;) {
		uint64_t seen = fetcher_changes(fetcher);

		if (!index_find_remote(fetcher->remote->index, id, &package, err))
			return false;
		if (package.origin.row || package.dropped_at)
			return true;
		if (!package.is_wanted ||
		    (double)(package.retry_at - time(NULL)) > fmax(0, deadline - clock_now()))
			return fail_for(&package, err);
		if (!remote_check_due(fetcher->remote, package.file.base.text, deadline, err))
			return fail_within(err, "%s cannot be fetched just now", package.name);
		if (!fetcher_await_change(fetcher, seen, deadline))
			return fail_for_time(fetcher, &package, err);
	}
}

bool demand_packages(struct fetcher *fetcher, const struct remote_package_array *needs,
		     bool may_block, struct error *err)
{
	double deadline = clock_now() + (double)fetcher->remote->config->wait;

	if (needs->count && !may_block)
		return fail(err, ERR_WOULD_BLOCK, "its package must be fetched first");
	if (!want(fetcher, needs, err))
		return false;
	ARRAY_FOREACH(package, needs)
		if (!await_package(fetcher, package->id, deadline, err))
			return false;
	return true;
}

/* Someone's own modules do not stand for the kernel until every repository has been tried. */
static bool is_indexed(const struct fetcher *fetcher, const char *release)
{
	AUTO_ARRAY struct kernel_array found = { 0 };
	struct kernel filter = { 0 };
	struct error ignored;

	TEXT_SET(filter.release, release);
	return index_list_kernels(fetcher->remote->index, &filter, &found, &ignored) &&
	       found.count && (fetcher->has_listed || found.items->build_id.size);
}

static bool has_debuginfo(struct index *index, const char *release, const char *arch)
{
	AUTO_ARRAY struct remote_package_array needs = { 0 };
	struct error ignored;

	return index_needs_for_release(index, release, arch, false, &needs, &ignored) &&
	       !needs.count;
}

bool demand_release(struct fetcher *fetcher, const char *release, const char *arch, bool may_block,
		    struct error *err)
{
	AUTO_ARRAY struct remote_package_array needs = { 0 };
	struct scan_state *state = &fetcher->scan->state;

	while (*release && fetcher_is_in_use(fetcher)) {
		uint64_t seen = scan_state_status(state).changes;
		bool may_turn_up = fetcher->remote->expects_listing;

		if (!index_needs_for_release(fetcher->remote->index, release, arch, true, &needs,
					     err))
			return false;
		if (needs.count || !may_turn_up || is_indexed(fetcher, release))
			break;
		if (!may_block)
			return fail(err, ERR_WOULD_BLOCK, "the indexes must be read first");
		if (!scan_state_await_change(state, seen, true, err))
			return fail(
				err, ERR_BUSY,
				"release %s is not known so far, but not all repositories have been read yet",
				release);
	}
	/* Once the debuginfo is read, an image that is still to come is only waited for. */
	return demand_packages(fetcher, &needs, may_block, err) ||
	       (may_block && has_debuginfo(fetcher->remote->index, release, arch));
}

bool demand_sources(struct fetcher *fetcher, const struct build_id *id, struct error *err)
{
	AUTO_ARRAY struct remote_package_array needs = { 0 };

	return index_needs_for_sources(fetcher->remote->index, id, &needs, err) &&
	       demand_packages(fetcher, &needs, true, err);
}

bool demand_release_soon(struct fetcher *fetcher, const char *release, const char *arch,
			 struct error *err)
{
	AUTO_ARRAY struct remote_package_array needs = { 0 };

	if (!index_needs_for_release(fetcher->remote->index, release, arch, true, &needs, err))
		return false;
	if (needs.count && !needs.items->is_wanted && needs.items->retry_at > time(NULL))
		return fail_for(needs.items, err);
	return want(fetcher, &needs, err);
}

bool demand_expects_ids(struct fetcher *fetcher)
{
	return fetcher->remote->expects_listing ||
	       index_expects_ids(fetcher->remote->index, &fetcher->policy);
}
