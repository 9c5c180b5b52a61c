#include "inspector/types/diff_modules.h"

#include <inttypes.h>

#include "base/text.h"
#include "inspector/file_index.h"
#include "inspector/types/describe.h"
#include "inspector/types/diff_all.h"
#include "inspector/types/diff_list.h"
#include "inspector/warning.h"

enum {
	/* All the indexes of two kernels, unpacked, would be too much for a worker. */
	UNPACKED_MAX = 128
};

/* Once modules of so many bytes have been read for want of an index, no more are. */
#define DWARF_BUDGET GIB

struct planned_file {
	struct debug_file *file; /* NULL until it is needed */
	bool is_unpacked, has_failed;
};

struct module_walk {
	struct diff_list list;
	const struct diff_plan *plan;
	struct planned_file *files;
	size_t unpacked;
	uint64_t dwarf_bytes, names_left_out;
	struct error first_failure;
};

static void walk_fini(struct module_walk *walk)
{
	diff_list_fini(&walk->list);
	free(walk->files);
}

bool diff_modules_read_plan(struct query *query, struct type_index *indexes[2],
			    struct diff_plan *plan, struct error *err)
{
	static const char *const reasons[MODULES_OMISSION_COUNT] = {
		[MODULES_UNINDEXED] = "this server has not indexed the names in them yet",
		[MODULES_NO_SEARCH] = "this server runs with --disable-search",
		[MODULES_ONE_SIDED] = "only one of the two kernels has any with DWARF",
	};
	const struct diff_plan_header *header = &plan->header;

	for (size_t i = 0; i < 2; i++)
		if (indexes[i]->file->identity.kind != KIND_KERNEL)
			return fail(err, ERR_BAD_REQUEST, "modules: %s is not a vmlinux",
				    indexes[i]->file->identity.name);
	if (!query->body.size)
		return fail(err, ERR_BAD_REQUEST,
			    "modules: only a server that has both kernels can compare them");
	if (!diff_plan_read(plan, query->body, err))
		return false;
	if (header->omission) {
		result_warn(query->answer, "the modules are left out, as %s",
			    reasons[header->omission]);
		return true;
	}
	for (size_t i = 0; i < 2; i++)
		if (header->unread_modules[i])
			result_warn(query->answer,
				    "%" PRIu32 " of the modules of %s cannot be read in full, so"
				    " their types may seem %s",
				    header->unread_modules[i], indexes[i]->file->identity.release,
				    i ? "removed" : "added");
	if (header->is_scanning)
		result_warn(query->answer, "a scan is running, which may find more modules");
	return true;
}

static bool open_file(struct module_walk *walk, const struct build_id *id, struct debug_file **file,
		      struct error *err)
{
	struct catalog *catalog = walk->list.query->catalog;

	if (catalog->open_index && catalog->open_index(catalog, id, INDEX_TYPES, file))
		return true;
	if (walk->dwarf_bytes > DWARF_BUDGET)
		return fail(err, ERR_BUSY, "too many modules have no index yet");
	if (!catalog->open(catalog, id, ROLE_DEBUGINFO, file, err))
		return false;
	if ((*file)->identity.kind != KIND_KERNEL)
		walk->dwarf_bytes += (*file)->image.size;
	return true;
}

static bool add_type(struct module_walk *walk, const struct planned_type *planned,
		     struct error *err)
{
	struct planned_file *opened = &walk->files[planned->file];
	struct diff_type type = { .fingerprint = planned->key };

	if (opened->has_failed)
		return fail_with(err, &walk->first_failure);
	if ((!opened->file &&
	     !open_file(walk, &walk->plan->files.items[planned->file], &opened->file, err)) ||
	    !type_index_of(opened->file, walk->list.query->catalog, &type.index, err)) {
		opened->has_failed = true;
		return false;
	}
	if (!opened->is_unpacked && debug_file_is_index(opened->file) &&
	    opened->file->identity.kind != KIND_KERNEL) {
		opened->is_unpacked = true;
		walk->unpacked++;
	}
	return type_id_find(type.index->dwarf, type.index->compact, planned->id.text, &type.die,
			    err) &&
	       array_add(&walk->list.sides[planned->side], err, type);
}

static void drop_unpacked(struct module_walk *walk)
{
	for (size_t i = 0; i < walk->plan->files.count; i++) {
		if (walk->files[i].is_unpacked)
			debug_file_drop_attachments(walk->files[i].file);
		walk->files[i].is_unpacked = false;
	}
	walk->unpacked = 0;
}

/* A file that cannot be read spoils only the names that it has. */
static bool add_name(struct module_walk *walk, size_t first, size_t end, struct error *err)
{
	if (walk->unpacked > UNPACKED_MAX)
		drop_unpacked(walk);
	for (size_t i = first; i < end; i++) {
		if (add_type(walk, &walk->plan->types.items[i], err))
			continue;
		if (!walk->names_left_out++)
			walk->first_failure = *err;
		return err->kind != ERR_NO_MEMORY;
	}
	return diff_list_add_name(&walk->list, err);
}

static size_t end_of_name(const struct diff_plan *plan, size_t first)
{
	const struct planned_type *types = plan->types.items;
	size_t end = first + 1;

	while (end < plan->types.count && types[end].kind == types[first].kind &&
	       text_equal(diff_plan_name(plan, &types[end]), diff_plan_name(plan, &types[first])))
		end++;
	return end;
}

bool diff_modules_list(struct query *query, struct type_index *indexes[2],
		       const struct diff_plan *plan, struct error *err)
{
	SCOPED(walk_fini) struct module_walk walk = { .plan = plan };

	if (plan->header.omission)
		return diff_all_types(query, indexes, err);
	if (!(walk.files = calloc(plan->files.count + 1, sizeof *walk.files)))
		return fail_no_memory(err);
	if (!diff_list_init(&walk.list, query, err))
		return fail_without_answer(query);
	walk.list.has_modules = true;
	for (size_t first = 0, end; first < plan->types.count && !walk.list.page.full;
	     first = end) {
		const struct planned_type *type = &plan->types.items[first];

		end = end_of_name(plan, first);
		if (diff_list_start_name(&walk.list, first, type->kind,
					 diff_plan_name(plan, type)) &&
		    !add_name(&walk, first, end, err))
			return fail_without_answer(query);
	}
	diff_list_count_modules(&walk.list, plan->header.modules[0], plan->header.modules[1]);
	if (walk.names_left_out)
		result_warn(query->answer, "%" PRIu64 " of the names are left out: %s",
			    walk.names_left_out, walk.first_failure.message);
	return true;
}

bool diff_modules_find(struct query *query, const struct diff_plan *plan, size_t side,
		       const struct type_request *request, struct type_index **index,
		       struct error *err)
{
	const struct planned_type *first = NULL;
	struct debug_file *file;
	size_t count = 0;

	ARRAY_FOREACH(each, &plan->types) {
		if (each->side != side ||
		    (request->kind != TYPE_NONE && each->kind != request->kind))
			continue;
		if (build_id_equal(&plan->files.items[each->file],
				   &(*index)->file->identity.build_id))
			return true;
		first = first ?: each;
		count += each->kind == first->kind;
	}
	if (!first)
		return true;
	if (!catalog_open_indexed(query->catalog, &plan->files.items[first->file], INDEX_TYPES,
				  &file, err))
		return false;
	if (count > 1)
		result_warn(query->answer,
			    "the modules of %s have %zu different types of this name; this is %s's",
			    file->identity.release, count, file->identity.name);
	return type_index_of(file, query->catalog, index, err);
}
