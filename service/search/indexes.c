#include "service/search/indexes.h"

#include <sys/param.h>

#include "base/text.h"

static void list_fini(struct kernel_search_index_array *list)
{
	ARRAY_FOREACH(each, list)
		snapshot_fini(&each->snapshot);
	array_fini(list);
}

void search_indexes_fini(struct search_indexes *indexes)
{
	list_fini(&indexes->list);
}

static struct kernel_search_index *index_of(const struct search_indexes *indexes,
					    const struct kernel *kernel)
{
	ARRAY_FOREACH(kernel_index, &indexes->list) {
		if (text_equal(kernel_index->kernel.release, kernel->release) &&
		    text_equal(kernel_index->kernel.arch.text, kernel->arch.text) &&
		    build_id_equal(&kernel_index->kernel.build_id, &kernel->build_id))
			return kernel_index;
	}
	return NULL;
}

static bool plan_index(const struct search_indexes *indexes, const struct search_context *context,
		       const struct kernel *kernel, struct kernel_search_index_array *list,
		       struct error *err)
{
	AUTO_ARRAY struct dwarf_file_array files = { 0 };
	const struct kernel_search_index *known = index_of(indexes, kernel);
	struct kernel_search_index *kernel_index = array_extend(list, 1);

	if (!kernel_index)
		return fail_no_memory(err);
	*kernel_index = (struct kernel_search_index){ .kernel = *kernel };
	if (scan_state_is_stopping(context->scan))
		return fail(err, ERR_BUSY, "the server is stopping");
	if (!search_plan_files(context, kernel, &files, &kernel_index->plan, err))
		return false;
	if (kernel_index->plan.file_count &&
	    (!known || !store_key_equal(&known->snapshot.key, &kernel_index->plan.key)))
		snapshot_load(&kernel_index->snapshot, context->store, &kernel_index->plan.key);
	return true;
}

bool search_indexes_refresh(struct search_indexes *indexes, const struct search_context *context,
			    struct error *err)
{
	SCOPED(list_fini) struct kernel_search_index_array list = { 0 };
	AUTO_ARRAY struct kernel_array kernels = { 0 };
	const struct kernel none = { 0 };

	if (!index_list_kernels(context->index, &none, &kernels, err))
		return false;
	ARRAY_FOREACH(each, &kernels)
		if (!plan_index(indexes, context, each, &list, err))
			return false;
	if (!plan_index(indexes, context, &none, &list, err))
		return false;

	pthread_rwlock_wrlock(&indexes->lock);
	ARRAY_FOREACH(kernel_index, &list) {
		struct kernel_search_index *known = index_of(indexes, &kernel_index->kernel);

		if (known && !kernel_index_is_done(kernel_index)) {
			kernel_index->snapshot = known->snapshot;
			known->snapshot = (struct search_snapshot){ 0 };
			/* They may be back, with the same contents and so in the same plan. */
			if (snapshot_misses_files(&kernel_index->snapshot))
				kernel_index->snapshot.key = (struct store_key){ 0 };
		}
		/* How much of an older snapshot still holds is not known until work starts. */
		if (!kernel_index_is_done(kernel_index))
			kernel_index->pending = kernel_index->plan.file_count -
						MIN(kernel_index->snapshot.index.counts.file_count,
						    kernel_index->plan.file_count - 1);
	}

	struct kernel_search_index_array replaced = indexes->list;
	indexes->list = list;
	list = replaced;
	pthread_rwlock_unlock(&indexes->lock);
	return true;
}

void search_indexes_publish(struct search_indexes *indexes,
			    struct kernel_search_index *kernel_index,
			    const struct search_plan *plan, struct search_snapshot *snapshot)
{
	struct search_snapshot replaced = kernel_index->snapshot;

	pthread_rwlock_wrlock(&indexes->lock);
	kernel_index->plan = *plan;
	kernel_index->snapshot = *snapshot;
	kernel_index->pending = kernel_index_is_done(kernel_index)
					? 0
					: plan->file_count - snapshot->index.counts.file_count;
	pthread_rwlock_unlock(&indexes->lock);
	*snapshot = replaced;
}

uint64_t search_indexes_pending(const struct search_indexes *indexes)
{
	uint64_t pending = 0;

	ARRAY_FOREACH(each, &indexes->list)
		pending += each->pending;
	return pending;
}

struct coverage {
	uint64_t kernels, indexed, pending, skipped;
};

static bool search_one(const struct kernel_search_index *kernel_index, const struct kernel *scope,
		       struct name_search *search, struct coverage *coverage, struct error *err)
{
	const struct name_index *index = &kernel_index->snapshot.index;
	struct kernel place = kernel_index->kernel;

	/* The files outside any kernel may be of several CPUs. */
	search->arch = *place.release ? "" : scope->arch.text;
	if (!*place.release)
		place.arch = scope->arch;
	if (!kernel_matches(scope, &place))
		return true;

	coverage->kernels++;
	coverage->pending += kernel_index->pending;
	coverage->skipped += kernel_index->plan.over_budget;
	for (uint32_t i = 0; i < index->counts.file_count; i++)
		if (name_search_covers(search, &index->files[i]))
			++*(index->files[i].skipped ? &coverage->skipped : &coverage->indexed);
	search->source = kernel_index;
	return name_index_search(index, search, err);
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
		const struct kernel_search_index *kernel_index = hit->source;
		cJSON *item = page_add(page, i);

		if (item) {
			name_hit_to_json(hit, item);
			json_add_text(item, "release", kernel_index->kernel.release);
		}
	}
	cJSON_AddBoolToObject(page->list, "complete", is_fresh && !coverage.pending);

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
