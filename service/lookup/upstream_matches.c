#include "service/lookup/upstream_matches.h"

#include "base/text.h"
#include "service/upstream/fetch.h"
#include "service/upstream/upstream_files.h"
#include "service/upstream/upstream_kernels.h"

enum {
	NAMES_MAX = 4, /* of one release, after which all of its files are asked for at once */
	BARE_NAMES_MAX = 16, /* with no release, for which that cannot be done */
	LISTINGS_MAX = 48,
	BUILDS_MAX = 8,
	PAGES_MAX = 8,
};

struct upstream_listing {
	struct file_filter filter;
	bool only_if_near; /* there are local matches, which serve otherwise */
	bool is_asked;
	struct identity_array found;
	struct error outcome;
};

void upstream_matches_fini(struct upstream_matches *matches)
{
	ARRAY_FOREACH(each, &matches->listings)
		array_fini(&each->found);
	array_fini(&matches->listings);
	inquiry_fini(&matches->inquiry);
}

static bool is_same_scope(const struct upstream_listing *a, const struct upstream_listing *b)
{
	return text_equal(a->filter.release, b->filter.release) &&
	       text_equal(a->filter.arch, b->filter.arch) &&
	       build_id_equal(&a->filter.near, &b->filter.near) &&
	       a->only_if_near == b->only_if_near;
}

static bool covers(const struct upstream_listing *listing, const struct upstream_listing *wanted)
{
	const struct file_filter *has = &listing->filter;

	return is_same_scope(listing, wanted) &&
	       (!*has->name || text_equal(has->name, wanted->filter.name)) &&
	       (!has->kinds || has->kinds == wanted->filter.kinds);
}

/* The last, as that is the widest. */
static struct upstream_listing *find_listing(const struct upstream_matches *matches,
					     const struct upstream_listing *wanted)
{
	struct upstream_listing *found = NULL;

	ARRAY_FOREACH(each, &matches->listings)
		if (covers(each, wanted) && !(found && found->is_asked))
			found = each;
	return found;
}

static bool note(struct upstream_matches *matches, struct upstream_listing wanted,
		 struct error *err)
{
	size_t alike = 0;

	ARRAY_FOREACH(each, &matches->listings)
		alike += is_same_scope(each, &wanted);
	if (matches->listings.count == LISTINGS_MAX || alike == BARE_NAMES_MAX)
		return fail(
			err, ERR_LIMIT,
			"upstream was not asked, as the question names too many kernels, or files of no known release");
	if (alike >= NAMES_MAX && *wanted.filter.release) {
		*wanted.filter.name = 0;
		wanted.filter.kinds = 0;
	}
	return array_add(&matches->listings, err, wanted);
}

/* Whether the local matches may belong to a build of the release other than the one meant. */
static bool is_near_another_build(struct index *index, const struct file_filter *filter)
{
	AUTO_ARRAY struct kernel_array local = { 0 };
	struct kernel scope = kernel_of_filter(filter);
	struct file_pair near;
	struct error ignored;
	bool has_build = false;

	if (!filter->near.size || !*filter->release ||
	    !index_find_pair(index, &filter->near, origin_may_be_current, &near, &ignored) ||
	    file_pair_exists(&near) || !index_list_kernels(index, &scope, &local, &ignored))
		return false;
	ARRAY_FOREACH(each, &local)
		has_build |= each->build_id.size != 0;
	return has_build;
}

bool upstream_matches_find(struct upstream_matches *matches, const struct file_locator *locator,
			   const struct file_filter *filter, struct identity_array *identities,
			   struct error *err)
{
	struct upstream_listing wanted = { *filter, .only_if_near = identities->count != 0 };
	AUTO_ARRAY struct identity_array found = { 0 };

	if (!locator->federation || (!*filter->name && !*filter->release) ||
	    (identities->count && !is_near_another_build(locator->index, filter)))
		return true;
	if (!matches->has_started)
		federation_inquire(locator->federation, NULL, &matches->inquiry);
	matches->has_started = true;

	const struct upstream_listing *listing = find_listing(matches, &wanted);
	if (matches->inquiry.respondents.count && !(listing && listing->is_asked))
		return (listing || note(matches, wanted, err)) &&
		       fail(err, ERR_BUSY, "upstream must be asked first");
	if (listing && listing->outcome.kind != ERR_NONE)
		return fail_with(err, &listing->outcome);
	for (size_t i = 0; listing && i < listing->found.count; i++)
		if (file_filter_matches(filter, &listing->found.items[i]))
			array_push(&found, listing->found.items[i]);
	ARRAY_FOREACH(each, &found)
		upstream_fetcher_expect(matches->inquiry.fetcher, &each->build_id);
	if (found.count) {
		identities->count = 0;
		array_append_bytes(identities, array_bytes(&found));
	}
	if (!identities->count && matches->inquiry.silent)
		return fail(err, ERR_BUSY, "%s is not known here, but %s",
			    *filter->name ? filter->name : filter->release,
			    inquiry_warning(&matches->inquiry).text);
	return array_check(&found, err) && array_check(identities, err);
}

static bool list_files(struct inquiry *inquiry, struct upstream_listing *listing,
		       const struct build_id *build, struct error *err)
{
	struct file_list_filter filter = { kernel_of_filter(&listing->filter),
					   .kinds = listing->filter.kinds };
	struct file_list_place from = { 0 };

	filter.scope.build_id = *build;
	TEXT_SET(filter.name, listing->filter.name);
	for (unsigned pages = 0; pages < PAGES_MAX; pages++) {
		AUTO_JSON cJSON *page = cJSON_CreateObject();

		if (!inquiry_list_files(inquiry, &filter, false, &from, UPSTREAM_FILES_MAX, err) ||
		    !files_merge(inquiry, &filter, &from, UPSTREAM_FILES_MAX, page, err))
			return false;
		for (const cJSON *item = list_first_item(page); item; item = item->next)
			array_push(&listing->found, identity_of_item(item));
		if (!file_list_parse_cursor(item_text(page, "next"), &from))
			return array_check(&listing->found, err);
	}
	return fail(err, ERR_LIMIT, "upstream has too many files that fit");
}

static int compare_identities(const void *left, const void *right)
{
	const struct identity *a = left, *b = right;

	return strcmp(build_id_format(&a->build_id).text, build_id_format(&b->build_id).text);
}

/* A module that is packaged with no build is listed for each. */
static void drop_repeats(struct identity_array *found)
{
	size_t kept = 0;

	array_sort(found, compare_identities);
	ARRAY_FOREACH(each, found)
		if (!kept || !build_id_equal(&each->build_id, &found->items[kept - 1].build_id))
			found->items[kept++] = *each;
	found->count = kept;
}

static bool ask(struct inquiry *inquiry, struct upstream_listing *listing, struct error *err)
{
	AUTO_ARRAY struct build_id_array builds = { 0 };

	if (*listing->filter.release &&
	    !inquiry_find_builds(inquiry, &listing->filter, &builds, err))
		return false;
	if (listing->only_if_near &&
	    !(builds.count == 1 && build_id_equal(builds.items, &listing->filter.near)))
		return true;
	if (builds.count > BUILDS_MAX)
		return fail(err, ERR_CONFLICT, "release %s is ambiguous: upstream has %zu builds",
			    listing->filter.release, builds.count);
	if (!builds.count && !array_add(&builds, err, (struct build_id){ 0 }))
		return false;
	ARRAY_FOREACH(build, &builds)
		if (!list_files(inquiry, listing, build, err))
			return false;
	drop_repeats(&listing->found);
	return true;
}

bool upstream_matches_await(struct upstream_matches *matches, bool *any, struct error *err)
{
	ARRAY_FOREACH(each, &matches->listings) {
		struct error cause;

		if (each->is_asked || find_listing(matches, each) != each)
			continue;
		*any = each->is_asked = true;
		if (ask(&matches->inquiry, each, &cause))
			continue;
		each->outcome = cause;
		if (cause.kind == ERR_BUSY)
			return fail_with(err, &cause);
	}
	if (matches->inquiry.silent && !matches->has_seen_silence)
		*any = matches->has_seen_silence = true;
	return true;
}
