#include "server/search/library.h"

#include <sys/param.h>

#include "base/text.h"
#include "server/scan/scanner.h"

static void shelves_fini(struct buffer *shelves)
{
	for (size_t i = 0; i < BUFFER_COUNT(shelves, struct shelf); i++)
		edition_fini(&BUFFER_ITEMS(shelves, struct shelf)[i].edition);
	buffer_fini(shelves);
}

void library_fini(struct library *library)
{
	shelves_fini(&library->shelves);
}

static struct shelf *shelf_of(const struct library *library, const struct kernel *kernel)
{
	for (size_t i = 0; i < SHELF_COUNT(library); i++) {
		struct shelf *shelf = &SHELVES(library)[i];

		if (text_equal(shelf->kernel.release, kernel->release) &&
		    text_equal(shelf->kernel.arch.text, kernel->arch.text) &&
		    build_id_equal(&shelf->kernel.build_id, &kernel->build_id))
			return shelf;
	}
	return NULL;
}

static bool plan_shelf(const struct library *library, struct server *server,
		       const struct kernel *kernel, struct buffer *shelves, struct error *err)
{
	AUTO_BUFFER struct buffer files = { 0 };
	const struct shelf *known = shelf_of(library, kernel);
	struct shelf *shelf = buffer_extend(shelves, sizeof *shelf);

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
	SCOPED(shelves_fini) struct buffer shelves = { 0 };
	AUTO_BUFFER struct buffer kernels = { 0 };
	const struct kernel none = { 0 };

	if (!index_list_kernels(server->index, &none, &kernels, err))
		return false;
	for (size_t i = 0; i < BUFFER_COUNT(&kernels, struct kernel); i++)
		if (!plan_shelf(library, server, &BUFFER_ITEMS(&kernels, struct kernel)[i],
				&shelves, err))
			return false;
	if (!plan_shelf(library, server, &none, &shelves, err))
		return false;

	pthread_rwlock_wrlock(&library->lock);
	for (size_t i = 0; i < BUFFER_COUNT(&shelves, struct shelf); i++) {
		struct shelf *shelf = &BUFFER_ITEMS(&shelves, struct shelf)[i];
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

	struct buffer replaced = library->shelves;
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

	for (size_t i = 0; i < SHELF_COUNT(library); i++)
		pending += SHELVES(library)[i].pending;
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

	for (size_t i = 0; i < SHELF_COUNT(library); i++)
		if (!search_shelf(&SHELVES(library)[i], scope, search, &coverage, err))
			return false;
	if (surveyed && !coverage.shelves)
		return fail(err, ERR_NOT_FOUND, "no kernel of release %s%s%s is served",
			    scope->release, *scope->arch.text ? " for " : "", scope->arch.text);

	for (size_t i = page->first; i < BUFFER_COUNT(&search->hits, struct name_hit); i++) {
		const struct name_hit *hit = &BUFFER_ITEMS(&search->hits, struct name_hit)[i];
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
