#include "service/lookup/locate.h"

#include "service/files/derived_keys.h"
#include "service/scan/declared_ids.h"

/* How many packages one request may have scanned ahead of their turn. */
enum {
	EARLY_SCANS_MAX = 16
};

/* Clients keep what they get, so a file without DWARF, or from a boot image, is a last resort. */
static bool is_best_possible(const struct lookup *lookup, const struct located_file *file)
{
	const struct identity *identity = &file->elf.identity;

	return lookup->role == ROLE_DEBUGINFO ? identity->debug_grade == DEBUG_FULL
					      : identity->code_grade != CODE_BOOT_IMAGE;
}

/* Whether a file can be had before its package, which has changed or gone, is scanned again. */
static bool is_to_be_had(const struct scan_context *scan, const struct located_file *file)
{
	struct origin touched = origin_as_touched(&file->origin);

	return file_or_index_is_stored(scan->store, &scan->workers->config, file) ||
	       origin_is_current(&touched);
}

/*
 * What the store has of a package that has changed or gone is still right for its build id. For the
 * rest this waits for the scan, and then sets `lookup->is_out_of_reach` if that did not help.
 */
static bool find_in_index(const struct file_locator *locator, struct lookup *lookup,
			  struct located_file *found, struct error *err)
{
	const struct scan_context *scan = locator->scan;

	if (!lookup->may_block)
		return index_find(locator->index, lookup->id, lookup->role, NULL, found, err);
	while (index_find(locator->index, lookup->id, lookup->role, origin_may_be_current, found,
			  err)) {
		if (origin_may_be_current(&found->origin))
			return true;

		uint64_t number = changed_origins_note(scan->origins->changes, &found->origin);
		if (is_to_be_had(scan, found))
			return true;
		if (lookup->is_out_of_reach || scan->config->passive) {
			lookup->is_out_of_reach = true;
			return fail(err, ERR_NOT_FOUND, "its package has changed or gone");
		}
		lookup->is_out_of_reach = true;
		changed_origins_await(scan->origins->changes, number,
				      (double)scan->config->startup_wait);
	}
	lookup->is_out_of_reach = false;
	return false;
}

/*
 * Looks in the index, after scanning the waiting packages that declare the id. A file that is not
 * the best possible is found too.
 */
static bool look_locally(const struct file_locator *locator, struct lookup *lookup, bool scanning,
			 struct located_file *found, struct error *err)
{
	bool passive = locator->scan->config->passive, may_block = lookup->may_block;

	for (unsigned scanned = 0;; scanned++) {
		struct origin package;
		/* Before the look-up, as recording a package forgets what it declared. */
		bool is_declared =
			(scanning || passive) && scanned < EARLY_SCANS_MAX &&
			index_find_declaring(locator->index, lookup->id,
					     may_block ? origin_is_current : NULL, &package, err);
		bool is_found = find_in_index(locator, lookup, found, err);

		if (is_found && !may_block && !origin_check_quickly(&found->origin, err))
			return false;
		if (!is_declared || (is_found && is_best_possible(lookup, found)))
			return is_found;
		if (!may_block)
			return fail(err, ERR_WOULD_BLOCK, "its package must be scanned first");
		if (passive)
			return is_found ||
			       fail(err, ERR_BUSY, "its package is waiting to be scanned");
		if (!declared_ids_scan_now(locator->scan, &package, err))
			return false;
	}
}

/* Leaves `found` alone unless upstream has a file, and a better one if `has_local`. */
static bool look_upstream(const struct file_locator *locator, const struct lookup *lookup,
			  bool has_local, struct located_file *found, struct error *err)
{
	struct remote_name name = { lookup->role == ROLE_DEBUGINFO ? REMOTE_DEBUGINFO
								   : REMOTE_EXECUTABLE,
				    *lookup->id };
	struct located_file remote;

	if (!federation_find(locator->federation, lookup->asker, &name, lookup->may_block, &remote,
			     err))
		return false;
	if (has_local && !is_best_possible(lookup, &remote))
		return fail(err, ERR_NOT_FOUND, "upstream has no DWARF either");
	*found = remote;
	return true;
}

/* Whether the search is over: with the best possible file, or with an error that is no miss. */
static bool is_settled(const struct lookup *lookup, bool is_found, const struct located_file *found,
		       const struct error *err)
{
	return is_found ? is_best_possible(lookup, found) : err->kind != ERR_NOT_FOUND;
}

/* Clients would keep a last resort, so none is given while a shortage may hide a better file. */
static bool may_make_do(const struct file_locator *locator, const struct scan_status *before,
			struct error *err)
{
	return (!before->is_held_up && !scan_state_status(&locator->scan->state).is_held_up) ||
	       fail(err, ERR_BUSY, "a better copy may be in a file whose scan is held up");
}

static bool may_have_fetched(const struct file_locator *locator, uint64_t idle_stamp)
{
	return !idle_stamp || idle_stamp != fetcher_idle_stamp(locator->fetcher);
}

/* Once the right package is read, the index names the next best. So it is asked before we look. */
static bool fetch_missing(const struct file_locator *locator, struct lookup *lookup, bool scanning,
			  uint64_t idle_stamp, struct error *err)
{
	AUTO_ARRAY struct remote_package_array needs = { 0 };
	struct located_file found;

	if (!index_needs_for_id(locator->index, lookup->id, lookup->role, &needs, err))
		return false;
	return !needs.count ||
	       (may_have_fetched(locator, idle_stamp) &&
		look_locally(locator, lookup, scanning, &found, err) &&
		is_best_possible(lookup, &found)) ||
	       demand_packages(locator->fetcher, &needs, lookup->may_block, err);
}

bool locate(const struct file_locator *locator, struct lookup lookup, struct located_file *found,
	    struct error *err)
{
	struct scan_state *state = &locator->scan->state;
	struct error upstream, fetching;

	if (!federation_refuse_loop(locator->federation, lookup.asker, err))
		return false;
	upstream.kind = ERR_NOT_FOUND;
	for (bool asked = lookup.local_only || !locator->federation;;) {
		/* Before the look-up, so that no change can slip between the two. */
		struct scan_status status = scan_state_status(state);
		bool may_fetch = fetcher_is_in_use(locator->fetcher);
		uint64_t idle_stamp = may_fetch ? fetcher_idle_stamp(locator->fetcher) : 0;
		bool is_found = look_locally(locator, &lookup, status.scanning, found, err);
		/* An index that is to be rebuilt may have been replaced in between. */
		bool may_turn_up = status.first_scan_pending ||
				   (!is_found && scan_state_status(state).first_scan_pending);
		bool is_fetched = true;

		if (may_fetch && !is_settled(&lookup, is_found, found, err)) {
			/* In this order, for the same reason. */
			may_turn_up |= demand_expects_ids(locator->fetcher);
			is_fetched = fetch_missing(locator, &lookup, status.scanning, idle_stamp,
						   &fetching);
			if (!is_fetched && fetching.kind == ERR_WOULD_BLOCK)
				return fail_with(err, &fetching);
			if (may_have_fetched(locator, idle_stamp))
				is_found =
					look_locally(locator, &lookup, status.scanning, found, err);
		}
		if (is_settled(&lookup, is_found, found, err))
			return is_found;
		if (!asked && look_upstream(locator, &lookup, is_found, found, &upstream))
			return is_best_possible(&lookup, found) ||
			       may_make_do(locator, &status, err);
		asked = true;
		if (!is_fetched)
			return fail(err, ERR_BUSY, "%s", fetching.message);
		if (upstream.kind == ERR_WOULD_BLOCK || error_is_shortage(&upstream)) {
			*err = upstream;
			return false;
		}
		if (!may_turn_up) {
			if (upstream.kind != ERR_NOT_FOUND)
				*err = upstream;
			else if (lookup.is_out_of_reach)
				err->kind = ERR_BUSY;
			return is_found && may_make_do(locator, &status, err);
		}
		if (!scan_state_await_change(state, status.changes, lookup.may_block, err))
			return is_found && err->kind != ERR_WOULD_BLOCK &&
			       may_make_do(locator, &status, err);
	}
}

bool locate_pair(const struct file_locator *locator, const struct build_id *id,
		 struct file_pair *pair, struct error *err)
{
	struct scan_status status = scan_state_status(&locator->scan->state);

	if (!index_find_pair(locator->index, id, origin_may_be_current, pair, err))
		return false;
	for (enum role role = ROLE_DEBUGINFO; role <= ROLE_EXECUTABLE && !file_pair_exists(pair);
	     role++) {
		pair->has[role] = locate(locator, (struct lookup){ id, role, .may_block = true },
					 &pair->files[role], err);
		if (!pair->has[role] && err->kind != ERR_NOT_FOUND)
			return false;
	}
	if (!file_pair_exists(pair))
		return fail(err, ERR_NOT_FOUND, "no file has build id %s",
			    build_id_format(id).text);

	/* What a scan has just found may have brought the other file along. */
	enum role other = pair->has[ROLE_DEBUGINFO] ? ROLE_EXECUTABLE : ROLE_DEBUGINFO;
	if (!pair->has[other])
		pair->has[other] = index_find(locator->index, id, other, origin_may_be_current,
					      &pair->files[other], err);
	return (pair->has[ROLE_DEBUGINFO] &&
		pair->files[ROLE_DEBUGINFO].elf.identity.debug_grade == DEBUG_FULL) ||
	       may_make_do(locator, &status, err);
}
