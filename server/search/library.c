#include "server/search/library.h"

#include <sys/param.h>

#include "base/text.h"
#include "server/scan/scanner.h"

static void shelves_fini(struct shelf_array *shelves)
{
	ARRAY_FOREACH(each, shelves)
		edition_fini(&each->edition);
	array_fini(shelves);
}

void library_fini(struct library *library)
{
	shelves_fini(&library->shelves);
}

static struct shelf *shelf_of(const struct library *library, const struct kernel *kernel)
{
	ARRAY_FOREACH(shelf, &library->shelves) {
		if (text_equal(shelf->kernel.release, kernel->release) &&
		    text_equal(shelf->kernel.arch.text, kernel->arch.text) &&
		    build_id_equal(&shelf->kernel.build_id, &kernel->build_id))
			return shelf;
	}
	return NULL;
}

static bool plan_shelf(const struct library *library, struct server *server,
		       const struct kernel *kernel, struct shelf_array *shelves, struct error *err)
{
	AUTO_ARRAY struct dwarf_file_array files = { 0 };
	const struct shelf *known = shelf_of(library, kernel);
	struct shelf *shelf = array_extend(shelves, 1);

	if (!shelf)
		return fail_no_memory(err);
	*shelf = (struct shelf){ .kernel = *kernel };
	if (scanner_is_stopping(server->scanner))
		return fail(err, ERR_BUSY, "the server is stopping");
	if (!shelf_list_files(server, kernel, &files, &shelf->plan, err))
		return false;
	if (shelf->plan.file_count &&
	    (!known || memcmp(&known->edition.key, &shelf->plan.key, sizeof shelf->plan.key) != 0))
		edition_load(&shelf->edition, server->store, &shelf->plan.key);
	return true;
}

bool library_survey(struct library *library, struct server *server, struct error *err)
{
	SCOPED(shelves_fini) struct shelf_array shelves = { 0 };
	AUTO_ARRAY struct kernel_array kernels = { 0 };
	const struct kernel none = { 0 };

	if (!index_list_kernels(server->index, &none, &kernels, err))
		return false;
	ARRAY_FOREACH(each, &kernels)
		if (!plan_shelf(library, server, each, &shelves, err))
			return false;
	if (!plan_shelf(library, server, &none, &shelves, err))
		return false;

	pthread_rwlock_wrlock(&library->lock);
	ARRAY_FOREACH(shelf, &shelves) {
		struct shelf *known = shelf_of(library, &shelf->kernel);

		if (known && !shelf_is_done(shelf)) {
			shelf->edition = known->edition;
			known->edition = (struct edition){ 0 };
			/* They may be back, with the same contents and so in the same plan. */
			if (edition_misses_files(&shelf->edition))
				shelf->edition.key = (struct store_key){ 0 };
		}
		/* How much of an older edition still holds is not known until work starts. */
		if (!shelf_is_done(shelf))
			shelf->pending =
				shelf->plan.file_count - MIN(shelf->edition.index.counts.file_count,
							     shelf->plan.file_count - 1);
	}

	struct shelf_array replaced = library->shelves;
	library->shelves = shelves;
	shelves = replaced;
	pthread_rwlock_unlock(&library->lock);
	return true;
}

void library_publish(struct library *library, struct shelf *shelf, const struct shelf_plan *plan,
		     struct edition *edition)
{
	struct edition replaced = shelf->edition;

	pthread_rwlock_wrlock(&library->lock);
	shelf->plan = *plan;
	shelf->edition = *edition;
	shelf->pending =
		shelf_is_done(shelf) ? 0 : plan->file_count - edition->index.counts.file_count;
	pthread_rwlock_unlock(&library->lock);
	*edition = replaced;
}

uint64_t library_pending(const struct library *library)
{
	uint64_t pending = 0;

	ARRAY_FOREACH(each, &library->shelves)
		pending += each->pending;
	return pending;
}

struct coverage {
	uint64_t shelves, indexed, pending, skipped;
};

static bool search_shelf(const struct shelf *shelf, const struct kernel *scope,
			 struct name_search *search, struct coverage *coverage, struct error *err)
{
	const struct name_index *index = &shelf->edition.index;
	struct kernel place = shelf->kernel;

	/* The files outside any kernel may be of several CPUs. */
	search->arch = *place.release ? "" : scope->arch.text;
	if (!*place.release)
		place.arch = scope->arch;
	if (!kernel_matches(scope, &place))
		return true;

	coverage->shelves++;
	coverage->pending += shelf->pending;
	coverage->skipped += shelf->plan.over_budget;
	for (uint32_t i = 0; i < index->counts.file_count; i++)
		if (name_search_covers(search, &index->files[i]))
			++*(index->files[i].skipped ? &coverage->skipped : &coverage->indexed);
	search->source = shelf;
	return name_index_search(index, search, err);
}

static bool fill_page(const struct library *library, bool surveyed, const struct kernel *scope,
		      struct name_search *search, struct page *page, struct error *err)
{
	struct coverage coverage = { 0 };

	ARRAY_FOREACH(each, &library->shelves)
		if (!search_shelf(each, scope, search, &coverage, err))
			return false;
	if (surveyed && !coverage.shelves)
		return fail(err, ERR_NOT_FOUND, "no kernel of release %s%s%s is served",
			    scope->release, *scope->arch.text ? " for " : "", scope->arch.text);

	for (size_t i = page->first; i < search->hits.count; i++) {
		const struct name_hit *hit = &search->hits.items[i];
		const struct shelf *shelf = hit->source;
		cJSON *item = page_add(page, i);

		if (item) {
			name_hit_to_json(hit, item);
			json_add_text(item, "release", shelf->kernel.release);
		}
	}
	cJSON_AddBoolToObject(page->list, "complete", surveyed && !coverage.pending);

	cJSON *files = cJSON_AddObjectToObject(page->list, "files");
	json_add_uint(files, "indexed", coverage.indexed);
	json_add_uint(files, "pending", coverage.pending);
	json_add_uint(files, "skipped", coverage.skipped);
	return true;
}

bool library_find(struct library *library, bool surveyed, const struct kernel *scope,
		  struct name_search *search, struct page *page, struct error *err)
{
	pthread_rwlock_rdlock(&library->lock);

	bool done = fill_page(library, surveyed, scope, search, page, err);
	pthread_rwlock_unlock(&library->lock);
	return done;
}
