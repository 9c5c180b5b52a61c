#include "server/search/shelf.h"

#include "indexer/digest.h"

/* A whole distribution would take days to index. The files scanned last are the ones that count. */
#define OTHER_FILES_MAX 5000
#define OTHER_BYTES_MAX (2 * GIB)

static bool list_other_files(struct index *index, struct dwarf_file_array *files,
			     uint64_t *over_budget, struct error *err)
{
	uint64_t total, budget = OTHER_BYTES_MAX;
	size_t kept = 0;

	if (!index_list_other_files(index, OTHER_FILES_MAX, files, &total, err))
		return false;

	struct dwarf_file *all = files->items;
	for (size_t i = 0; i < files->count; i++)
		if (all[i].size <= budget) {
			budget -= all[i].size;
			all[kept++] = all[i];
		}
	files->count = kept;
	*over_budget = total > kept ? total - kept : 0;
	return true;
}

bool shelf_list_files(struct server *server, const struct kernel *kernel,
		      struct dwarf_file_array *files, struct shelf_plan *plan, struct error *err)
{
	const struct options *options = server->options;
	/* The limits decide which files are skipped. */
	const uint64_t recipe[] = { NAME_INDEX_FORMAT,     RELOCATOR_VERSION,
				    *kernel->release != 0, options->job_memory,
				    options->job_time,     options->limits.section_size };
	struct store_key key = { 0 };

	*plan = (struct shelf_plan){ 0 };
	if (*kernel->release ? !index_list_kernel_files(server->index, kernel, files, err)
			     : !list_other_files(server->index, files, &plan->over_budget, err))
		return false;
	if (options->no_search) {
		plan->over_budget += files->count;
		files->count = 0;
	}
	plan->file_count = files->count;
	if (!plan->file_count)
		return true;
	/* A sum, since the order changes whenever a package is scanned again. */
	for (size_t i = 0; i < plan->file_count; i++)
		key.content.digest += content_of_bytes(BYTES_OF(files->items[i])).digest;
	key.content.size = plan->file_count;
	plan->key =
		store_key_derive(store_key_derive(key, BYTES_LITERAL("names")), BYTES_OF(recipe));
	return true;
}
