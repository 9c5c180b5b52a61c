#include "inspector/oops/build_list.h"

#include "inspector/file_index.h"
#include "inspector/oops/kernel_contents.h"

enum {
	PRINTED_ID_SIZE = 20
};

static bool is_of_modules(const struct build_list *list)
{
	return list->filter.kinds == 1U << KIND_MODULE;
}

static void open_build(struct catalog *catalog, struct build *build)
{
	struct debug_file *file;

	if (!catalog_open_indexed(catalog, &build->identity.build_id, INDEX_ADDRESSES, &file,
				  &build->problem))
		return;
	build->resolver = (struct resolver){ file, catalog };
	if (!resolver_prepare(&build->resolver, &build->problem))
		build->resolver.file = NULL;
}

/* Takes over the build, which is opened. */
static bool keep(struct build_list *list, const struct build *build, struct error *err)
{
	if (!array_add(&list->builds, err, *build))
		return false;

	struct build *kept = &list->builds.items[list->builds.count - 1];
	if (!kept->resolver.file) {
		error_prefix(&kept->problem, "%s", list->filter.name);
		return kept->problem.kind != ERR_NO_MEMORY || fail_no_memory(err);
	}
	return kept->tie == TIE_LOGGED_ID || build_evidence_gather(&kept->evidence, &kept->resolver,
								   list->log, &list->entries, err);
}

static struct build_id without_padding(struct build_id id)
{
	while (id.size && !id.data[id.size - 1])
		id.size--;
	return id;
}

bool printed_id_matches(const struct build_id *printed, const struct build_id *id)
{
	struct build_id a = without_padding(*printed), b = without_padding(*id);

	return build_id_equal(&a, &b);
}

/* An id may itself end in zeros, so only the files of that name tell how long it is. */
static bool find_padded(const struct build_list *list, const struct file_filter *filter,
			const struct build_id *printed, struct build_id *id)
{
	AUTO_ARRAY struct identity_array found = { 0 };
	struct error ignored;

	if (!list->catalog->find(list->catalog, filter, &found, &ignored))
		return false;
	ARRAY_FOREACH(each, &found) {
		if (printed_id_matches(printed, &each->build_id)) {
			*id = each->build_id;
			return true;
		}
	}
	return false;
}

bool build_list_add_id(struct build_list *list, const struct build_id *id, enum build_tie tie,
		       struct error *err)
{
	struct build build = { .identity.build_id = *id, .tie = tie };
	struct file_filter any = list->filter;

	any.near.size = 0;
	open_build(list->catalog, &build);
	if (build.resolver.file)
		return keep(list, &build, err);

	/* A server that knows the kernel only by its release fetches it now, and has us run again.
	 */
	bool found = find_padded(list, &any, id, &build.identity.build_id);
	*any.release = 0;
	if (found || (without_padding(*id).size < PRINTED_ID_SIZE &&
		      find_padded(list, &any, id, &build.identity.build_id)))
		open_build(list->catalog, &build);
	return keep(list, &build, err);
}

static bool is_listed(const struct build_list *list, const struct identity *identity)
{
	ARRAY_FOREACH(each, &list->builds)
		if (build_id_equal(&each->identity.build_id, &identity->build_id))
			return true;
	return false;
}

/* Another release's own modules are never loaded, and a vendor's only where it fits. */
static bool add_build(struct build_list *list, const struct identity *identity, enum build_tie tie,
		      struct error *err)
{
	struct build build = { *identity, tie };

	if (is_listed(list, identity))
		return true;
	open_build(list->catalog, &build);
	if (tie != TIE_OTHER_RELEASE)
		return keep(list, &build, err);
	if (!build.resolver.file || kernel_contents_in_tree(&build.resolver))
		return true;
	if (!keep(list, &build, err))
		return false;

	struct build_evidence *evidence = &list->builds.items[list->builds.count - 1].evidence;
	if (evidence->contradictions.count) {
		build_evidence_fini(evidence);
		list->builds.count--;
	}
	return true;
}

static bool add_builds(struct build_list *list, const struct identity_array *found,
		       enum build_tie tie, struct error *err)
{
	/* Without a release, any kernel may be meant, and kernels are large. */
	size_t most = tie == TIE_NAME && !is_of_modules(list) ? 1 : BUILDS_MAX;

	for (size_t i = 0; found->count <= most && i < found->count; i++)
		if (!add_build(list, &found->items[i], tie, err))
			return false;
	return true;
}

static bool add_matches(struct build_list *list, const struct file_filter *filter,
			enum build_tie tie, struct error *err)
{
	AUTO_ARRAY struct identity_array found = { 0 };

	if (!list->catalog->find(list->catalog, filter, &found, &list->missing))
		return list->missing.kind != ERR_NO_MEMORY || fail_no_memory(err);
	if (found.count != 1)
		catalog_explain_matches(filter, &found, &list->missing);
	return add_builds(list, &found, tie, err);
}

/* A stable ABI lasts as long as the upstream version: 5.14.0-70.el9 and 5.14.0-162.el9 share it. */
static bool is_same_series(const char *a, const char *b)
{
	size_t length = strcspn(a, "-");

	return length == strcspn(b, "-") && memcmp(a, b, length) == 0;
}

static bool add_other_releases(struct build_list *list, struct error *err)
{
	AUTO_ARRAY struct identity_array found = { 0 }, unlabelled = { 0 }, related = { 0 };
	struct file_filter filter = list->filter;
	struct error ignored;

	*filter.release = 0;
	filter.near.size = 0;
	if (!list->catalog->find(list->catalog, &filter, &found, &ignored))
		return true;
	ARRAY_FOREACH(each, &found) {
		/* A debug file that was split from its code may not know its own release. */
		if (!*each->release)
			array_push(&unlabelled, *each);
		else if (is_of_modules(list) && is_same_series(each->release, list->filter.release))
			array_push(&related, *each);
	}
	return array_check(&unlabelled, err) && array_check(&related, err) &&
	       (list->builds.count || add_builds(list, &unlabelled, TIE_NAME, err)) &&
	       add_builds(list, &related, TIE_OTHER_RELEASE, err);
}

static bool has_fitting(const struct build_list *list, size_t doubts)
{
	ARRAY_FOREACH(each, &list->builds)
		if (!each->evidence.contradictions.count && !each->evidence.has_other_banner &&
		    each->evidence.doubts <= doubts)
			return true;
	return false;
}

bool build_list_search(struct build_list *list, struct error *err)
{
	struct file_filter filter = list->filter;

	if (!*filter.release)
		return add_matches(list, &filter, TIE_NAME, err);
	if (filter.near.size && !add_matches(list, &filter, TIE_PACKAGE, err))
		return false;
	filter.near.size = 0;
	if (!has_fitting(list, 0) && !add_matches(list, &filter, TIE_RELEASE, err))
		return false;
	if (list->builds.count ? has_fitting(list, SIZE_MAX) || !is_of_modules(list)
			       : list->missing.kind != ERR_NOT_FOUND)
		return true;
	return add_other_releases(list, err);
}

void build_list_fini(struct build_list *list)
{
	ARRAY_FOREACH(each, &list->builds)
		build_evidence_fini(&each->evidence);
	array_fini(&list->builds);
	array_fini(&list->entries);
}
