#include "service/search/indexes.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/text.h"
#include "inspector/history/release.h"
#include "inspector/warning.h"

/* An index that has failed so often is still tried, but is no longer work that will soon end. */
enum {
	HOPEFUL_FAILURES = 4
};

static void list_fini(struct search_index_array *list)
{
	ARRAY_FOREACH(each, list)
		snapshot_fini(&each->snapshot);
	array_fini(list);
}

void search_indexes_fini(struct search_indexes *indexes)
{
	list_fini(&indexes->list);
}

static struct search_index *index_of(const struct search_indexes *indexes,
				     const struct kernel *kernel)
{
	ARRAY_FOREACH(index, &indexes->list)
		if (text_equal(index->kernel.release, kernel->release) &&
		    text_equal(index->kernel.arch.text, kernel->arch.text) &&
		    build_id_equal(&index->kernel.build_id, &kernel->build_id))
			return index;
	return NULL;
}

static bool plan_index(const struct search_indexes *indexes, const struct search_context *context,
		       const struct kernel *kernel, struct search_index_array *list,
		       struct error *err)
{
	AUTO_ARRAY struct dwarf_file_array files = { 0 };
	const struct search_index *known = index_of(indexes, kernel);
	struct search_index *index = array_extend(list, 1);

	if (!index)
		return fail_no_memory(err);
	*index = (struct search_index){ .kernel = *kernel };
	if (scan_state_is_stopping(context->scan))
		return fail(err, ERR_BUSY, "the server is stopping");
	if (!search_plan_files(context, kernel, &files, &index->plan, err))
		return false;
	if (index->plan.file_count &&
	    (!known || !store_key_equal(&known->snapshot.key, &index->plan.key)))
		snapshot_load(&index->snapshot, context->store, &index->plan.key);
	return true;
}

/* Hits that tie come in the order of their indexes. */
static int newest_first(const void *left, const void *right)
{
	const struct kernel *a = left, *b = right;

	return release_order_newest_first(a->release, b->release) ?:
	       strcmp(a->arch.text, b->arch.text) ?:
	       strcmp(build_id_format(&a->build_id).text, build_id_format(&b->build_id).text);
}

bool search_indexes_refresh(struct search_indexes *indexes, const struct search_context *context,
			    struct error *err)
{
	SCOPED(list_fini) struct search_index_array list = { 0 };
	AUTO_ARRAY struct kernel_array kernels = { 0 };
	const struct kernel none = { 0 };

	search_indexes_drop_damaged(indexes);
	if (!index_list_kernels(context->index, &none, &kernels, err))
		return false;
	array_sort(&kernels, newest_first);
	ARRAY_FOREACH(each, &kernels)
		if (!plan_index(indexes, context, each, &list, err))
			return false;
	if (!plan_index(indexes, context, &none, &list, err))
		return false;

	pthread_rwlock_wrlock(&indexes->lock);
	ARRAY_FOREACH(index, &list) {
		struct search_index *known = index_of(indexes, &index->kernel);

		if (known && store_key_equal(&known->plan.key, &index->plan.key)) {
			index->failures = known->failures;
			index->next_attempt = known->next_attempt;
		}
		if (known && !search_index_is_done(index)) {
			index->snapshot = known->snapshot;
			known->snapshot = (struct search_snapshot){ 0 };
			/* They may be back, with the same contents and so in the same plan. */
			if (snapshot_misses_files(&index->snapshot))
				index->snapshot.key = (struct store_key){ 0 };
		}
		/* How much of an older snapshot still holds is not known until work starts. */
		if (!search_index_is_done(index))
			index->pending = index->plan.file_count -
					 MIN(index->snapshot.index.counts.file_count,
					     index->plan.file_count - 1);
	}

	struct search_index_array replaced = indexes->list;
	indexes->list = list;
	list = replaced;
	pthread_rwlock_unlock(&indexes->lock);
	return true;
}

bool search_indexes_drop_damaged(struct search_indexes *indexes)
{
	bool any = false;

	ARRAY_FOREACH(each, &indexes->list) {
		if (snapshot_is_intact(&each->snapshot))
			continue;
		any = true;
		pthread_rwlock_wrlock(&indexes->lock);
		snapshot_fini(&each->snapshot);
		each->pending = each->plan.file_count;
		pthread_rwlock_unlock(&indexes->lock);
	}
	return any;
}

void search_indexes_publish(struct search_indexes *indexes, struct search_index *index,
			    const struct search_plan *plan, struct search_snapshot *snapshot)
{
	struct search_snapshot replaced = index->snapshot;

	pthread_rwlock_wrlock(&indexes->lock);
	index->plan = *plan;
	index->snapshot = *snapshot;
	index->pending = search_index_is_done(index)
				 ? 0
				 : plan->file_count - snapshot->index.counts.file_count;
	pthread_rwlock_unlock(&indexes->lock);
	*snapshot = replaced;
}

uint64_t search_indexes_pending(const struct search_indexes *indexes)
{
	uint64_t pending = 0;

	ARRAY_FOREACH(each, &indexes->list)
		pending += each->failures < HOPEFUL_FAILURES ? each->pending : 0;
	return pending;
}

struct coverage {
	uint64_t kernels, indexed, pending, skipped, incomplete;
	const struct indexed_file *first_incomplete;
};

static bool search_one(const struct search_index *index, const struct kernel *scope,
		       struct name_search *search, struct coverage *coverage, struct error *err)
{
	const struct name_index *names = &index->snapshot.index;
	struct kernel place = index->kernel;

	/* The files outside any kernel may be of several CPUs. */
	search->arch = *place.release ? "" : scope->arch.text;
	if (!*place.release)
		place.arch = scope->arch;
	if (!kernel_matches(scope, &place))
		return true;

	coverage->kernels++;
	if (!snapshot_is_intact(&index->snapshot)) {
		coverage->pending += index->plan.file_count;
		return true;
	}
	coverage->pending += index->pending;
	coverage->skipped += index->plan.over_budget;
	for (uint32_t i = 0; i < names->counts.file_count; i++) {
		const struct indexed_file *file = &names->files[i];

		if (!name_search_covers(search, file))
			continue;
		++*(file->skipped ? &coverage->skipped : &coverage->indexed);
		if (file->incomplete && !coverage->incomplete++)
			coverage->first_incomplete = file;
	}
	search->source = index;
	return name_index_search(names, search, err);
}

static bool fill_page(const struct search_indexes *indexes, bool is_fresh,
		      const struct kernel *scope, struct name_search *search, struct page *page,
		      struct error *err)
{
	struct coverage coverage = { 0 };

	ARRAY_FOREACH(each, &indexes->list)
		if (!search_one(each, scope, search, &coverage, err))
			return false;
	if (is_fresh && !coverage.kernels)
		return fail(err, ERR_NOT_FOUND, "no kernel of release %s%s%s is served",
			    scope->release, *scope->arch.text ? " for " : "", scope->arch.text);

	for (size_t i = page->first; i < search->hits.count; i++) {
		const struct name_hit *hit = &search->hits.items[i];
		const struct search_index *index = hit->source;
		cJSON *item = page_add(page, i);

		if (item) {
			name_hit_to_json(hit, item);
			json_add_text(item, "release", index->kernel.release);
		}
	}
	cJSON_AddBoolToObject(page->list, "complete", is_fresh && !coverage.pending);
	if (coverage.incomplete)
		result_warn(page->list,
			    "names in split DWARF are left out: %" PRIu64
			    " of the files, such as %.255s, lack .dwo files that can be read",
			    coverage.incomplete, coverage.first_incomplete->name);

	cJSON *files = cJSON_AddObjectToObject(page->list, "files");
	json_add_uint(files, "indexed", coverage.indexed);
	json_add_uint(files, "pending", coverage.pending);
	json_add_uint(files, "skipped", coverage.skipped);
	return true;
}

bool search_indexes_find(struct search_indexes *indexes, bool is_fresh, const struct kernel *scope,
			 struct name_search *search, struct page *page, struct error *err)
{
	pthread_rwlock_rdlock(&indexes->lock);

	bool done = fill_page(indexes, is_fresh, scope, search, page, err);
	pthread_rwlock_unlock(&indexes->lock);
	return done;
}

static bool add_modules(const struct search_index *index, bool is_fresh, struct name_search *search,
			struct history_kernel *kernel, struct error *err)
{
	const struct name_index *names = &index->snapshot.index;

	bool is_intact = snapshot_is_intact(&index->snapshot);
	if (!is_fresh || index->pending || !is_intact)
		kernel->module_omission = OMISSION_NAMES_PENDING;
	if (!is_intact)
		return true;
	for (uint32_t i = 0; i < names->counts.file_count; i++)
		kernel->has_unread_modules |= names->files[i].skipped || names->files[i].incomplete;
	if (!name_index_search(names, search, err))
		return false;
	ARRAY_FOREACH(hit, &search->hits) {
		const struct build_id *id = &names->files[hit->entry->file].build_id;

		if (hit->match == MATCH_EXACT && !build_id_equal(id, &kernel->build_id))
			history_kernel_add_module(kernel, id);
	}
	return true;
}

bool search_indexes_add_modules(struct search_indexes *indexes, bool is_fresh,
				struct name_search *search, struct history_kernel *kernel,
				struct error *err)
{
	struct kernel wanted = { .arch = kernel->arch, .build_id = kernel->build_id };

	memcpy(wanted.release, kernel->release, sizeof wanted.release);
	pthread_rwlock_rdlock(&indexes->lock);

	const struct search_index *index = index_of(indexes, &wanted);
	bool done = !index || add_modules(index, is_fresh, search, kernel, err);
	pthread_rwlock_unlock(&indexes->lock);
	if (!index)
		kernel->module_omission = OMISSION_NAMES_PENDING;
	return done;
}
