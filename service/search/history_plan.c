#include "service/search/history_plan.h"

#include <sys/param.h>

#include "base/tasks.h"
#include "indexer/index/files.h"
#include "inspector/history/request.h"
#include "service/files/derived_keys.h"
#include "service/lookup/catalog_server.h"
#include "service/repository/kernel_states.h"

/* A few of a distribution's vmlinux files. */
#define DWARF_BUDGET GIB

enum {
	THREADS_MAX = 8
};

struct planner {
	const struct query_runner *runner;
	struct history_request request;
	struct history_kernel_array kernels;
	struct build_id_array unindexed;

	ARRAY(struct store_key) indexes; /* that the query will read */
	_Atomic size_t verified_count;   /* from the end of those */
};

static void planner_fini(struct planner *planner)
{
	array_fini(&planner->kernels);
	array_fini(&planner->unindexed);
	array_fini(&planner->indexes);
}

static bool verify_index(struct store *store, const struct store_key *key)
{
	SCOPED(stored_fini) struct stored entry = STORED_NONE;
	struct error ignored;

	return store_peek(store, key, ENCODING_PLAIN, &entry, &ignored);
}

/* For one that then proves damaged, the query reads the DWARF. */
static bool has_index(struct planner *planner, const struct located_file *file,
		      enum index_kind kind)
{
	const struct file_cache *files = planner->runner->files;
	struct store_key key = file_index_key(files, file, kind);

	/* The store's list knows nothing of earlier runs at first. */
	if (!store_contains(files->store, &key, ENCODING_PLAIN))
		return verify_index(files->store, &key);
	array_push(&planner->indexes, key);
	return true;
}

/* Gives the kernel an omission if the file has DWARF, and lacks an index that is needed. */
static bool check_file(struct planner *planner, const struct build_id *id,
		       struct history_kernel *kernel, bool *has_dwarf, struct error *err)
{
	const struct file_cache *files = planner->runner->files;
	struct located_file file;

	*has_dwarf = false;
	if (!index_find(files->index, id, ROLE_DEBUGINFO, origin_may_be_current, &file, err))
		return err->kind == ERR_NOT_FOUND;
	*has_dwarf = file.elf.identity.debug_grade == DEBUG_FULL;
	if (!*has_dwarf || files->no_indexes ||
	    (has_index(planner, &file, INDEX_TYPES) &&
	     (name_is_type(planner->request.kind) || has_index(planner, &file, INDEX_ADDRESSES))))
		return true;
	if (!file_is_at_hand(files, &file)) {
		kernel->omission = OMISSION_EVICTED;
		return true;
	}
	kernel->omission = kernel->omission ?: OMISSION_UNINDEXED;
	return array_add(&planner->unindexed, err, *id);
}

static bool add_kernel(struct planner *planner, const struct kernel_status *status,
		       struct error *err)
{
	struct history_kernel kernel = { .arch = status->kernel.arch,
					 .build_id = status->kernel.build_id };

	memcpy(kernel.release, status->kernel.release, sizeof kernel.release);
	if (status->state == KERNEL_LISTED || status->state == KERNEL_FETCHING)
		kernel.omission = OMISSION_LISTED;
	return array_add(&planner->kernels, err, kernel);
}

static bool check_kernels(struct planner *planner, struct error *err)
{
	ARRAY_FOREACH(each, &planner->kernels)
		if (!each->omission && each->build_id.size &&
		    !check_file(planner, &each->build_id, each, &each->has_dwarf, err))
			return false;
	return true;
}

static bool add_named_module(struct planner *planner, struct history_kernel *kernel,
			     struct error *err)
{
	struct file_filter filter =
		history_request_modules(&planner->request, kernel->release, kernel->arch.text);
	AUTO_ARRAY struct identity_array modules = { 0 };

	filter.near = kernel->build_id;
	if (!index_find_files(planner->runner->files->index, &filter, &modules, err))
		return false;
	ARRAY_FOREACH(each, &modules)
		history_kernel_add_module(kernel, &each->build_id);
	return true;
}

static bool note_unsearched_modules(struct planner *planner, struct history_kernel *kernel,
				    struct error *err)
{
	struct kernel counted = { .arch = kernel->arch, .build_id = kernel->build_id };
	bool has_any;

	memcpy(counted.release, kernel->release, sizeof counted.release);
	if (!index_has_modules(planner->runner->files->index, &counted, &has_any, err))
		return false;
	if (has_any)
		kernel->module_omission = OMISSION_NO_SEARCH;
	return true;
}

static bool check_modules(struct planner *planner, struct history_kernel *kernel, struct error *err)
{
	uint8_t kept = 0;

	for (size_t i = 0; i < kernel->module_count; i++) {
		bool has_dwarf;

		if (!check_file(planner, &kernel->modules[i], kernel, &has_dwarf, err))
			return false;
		if (has_dwarf)
			kernel->modules[kept++] = kernel->modules[i];
		else
			kernel->module_omission = OMISSION_NO_DWARF;
	}
	kernel->module_count = kept;
	return true;
}

static uint32_t kinds_alike(unsigned kind)
{
	if (kind == TYPE_STRUCT || kind == TYPE_CLASS)
		return 1U << TYPE_STRUCT | 1U << TYPE_CLASS;
	return 1U << kind | (kind == NAME_FUNCTION ? 1U << NAME_INLINE_FUNCTION : 0);
}

static bool add_modules(struct planner *planner, struct searcher *searcher, struct error *err)
{
	const struct history_request *request = &planner->request;
	bool searches = !request->module && !searcher_is_disabled(searcher);

	if (searches && !searcher_add_modules(searcher, request->name, kinds_alike(request->kind),
					      &planner->kernels, err))
		return false;
	ARRAY_FOREACH(each, &planner->kernels) {
		if (each->omission)
			continue;
		if (!searches && !(request->module ? add_named_module
						   : note_unsearched_modules)(planner, each, err))
			return false;
		if (!check_modules(planner, each, err))
			return false;
	}
	return true;
}

static void verify_from_end(void *context)
{
	struct planner *planner = context;
	size_t count = planner->indexes.count;

	for (size_t i; (i = planner->verified_count++) < count;)
		verify_index(planner->runner->files->store, &planner->indexes.items[count - 1 - i]);
}

/*
 * The store reads the whole of an index at its first use in a run. Other processors do that from
 * the last kernel on, while the query begins with the first.
 */
static bool run_query(struct planner *planner, const cJSON *parameters, struct bytes plan,
		      struct buffer *result, struct error *err)
{
	size_t threads = MIN(MIN(cpu_count(), THREADS_MAX), planner->indexes.count);
	struct query_runner sweep = *planner->runner;
	struct tasks tasks = TASKS_INIT;
	struct error ignored;

	while (threads-- > 1 && tasks_start(&tasks, verify_from_end, planner, &ignored))
		continue;
	sweep.is_sweep = true;

	bool done = query_run(&sweep, query_history, parameters, plan, result, err);
	planner->verified_count = planner->indexes.count;
	tasks_wait(&tasks);
	return done;
}

bool history_run(const struct query_runner *runner, struct searcher *searcher,
		 const cJSON *parameters, struct buffer *result, struct error *err)
{
	const struct file_locator *locator = runner->locator;
	struct scan_status scan = scan_state_status(&locator->scan->state);
	SCOPED(planner_fini) struct planner planner = { runner };
	AUTO_ARRAY struct kernel_status_array all = { 0 };
	AUTO_BUFFER struct buffer body = { 0 };
	struct history_plan plan = { DWARF_BUDGET,
				     scan.scanning && scan.files_done < scan.files_total,
				     locator->federation != NULL };

	if (!history_request_init(&planner.request, parameters, err) ||
	    !kernel_states_list(locator->fetcher, &(struct kernel){ 0 }, &all, err))
		return false;
	plan.is_scanning |= scan.first_scan_pending;
	ARRAY_FOREACH(each, &all)
		if (history_request_covers(&planner.request, each->kernel.release,
					   each->kernel.arch.text) &&
		    !add_kernel(&planner, each, err))
			return false;
	if (!check_kernels(&planner, err))
		return false;
	if (history_request_wants_modules(&planner.request) &&
	    !add_modules(&planner, searcher, err))
		return false;
	buffer_append(&body, &plan, sizeof plan);
	buffer_append(&body, planner.kernels.items, array_bytes(&planner.kernels).size);

	bool done = buffer_check(&body, err) &&
		    run_query(&planner, parameters, buffer_bytes(&body), result, err);
	ARRAY_FOREACH(id, &planner.unindexed)
		index_queue_add(runner->unindexed, id);
	return done;
}
