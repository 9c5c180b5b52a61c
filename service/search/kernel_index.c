#include "service/search/kernel_index.h"

#include "indexer/digest.h"
#include "indexer/index/split_units.h"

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

	ARRAY_FOREACH(each, files)
		if (each->size <= budget) {
			budget -= each->size;
			files->items[kept++] = *each;
		}
	files->count = kept;
	*over_budget = total > kept ? total - kept : 0;
	return true;
}

bool search_plan_files(const struct search_context *context, const struct kernel *kernel,
		       struct dwarf_file_array *files, struct search_plan *plan, struct error *err)
{
	struct store_key key = { 0 };

	*plan = (struct search_plan){ 0 };
	if (*kernel->release ? !index_list_kernel_files(context->index, kernel, files, err)
			     : !list_other_files(context->index, files, &plan->over_budget, err))
		return false;
	if (context->disabled) {
		plan->over_budget += files->count;
		files->count = 0;
	}
	plan->file_count = files->count;
	if (!plan->file_count)
		return true;
	if (!index_split_version(context->index, &key.content.digest, err))
		return false;
	/* A sum, since the order changes whenever a package is scanned again. */
	for (size_t i = 0; i < plan->file_count; i++)
		key.content.digest += content_of_bytes(BYTES_OF(files->items[i])).digest;
	key.content.size = plan->file_count;
	/* The pass that collects names also makes the indexes, so it runs again for new ones. */
	for (enum index_kind kind = 0;
	     kind < INDEX_KIND_COUNT && !context->deriver.files->no_indexes; kind++)
		key = store_key_derive(key, BYTES_OF(derived_formats[kind].version));
	plan->key = derived_key(DERIVED_NAMES, key, *kernel->release != 0, context->workers);
	return true;
}
