#include "service/search/kernel_diff.h"

#include "base/key_map.h"
#include "base/text.h"

/* NULL unless it is whole. */
static const struct search_index *index_of_vmlinux(const struct search_indexes *indexes,
						   const struct build_id *id)
{
	ARRAY_FOREACH(each, &indexes->list)
		if (build_id_equal(&each->kernel.build_id, id))
			return each->pending || !snapshot_is_intact(&each->snapshot) ? NULL : each;
	return NULL;
}

static void count_modules(const struct search_index *index, size_t side,
			  struct diff_plan_header *header)
{
	const struct name_index *names = &index->snapshot.index;

	header->unread_modules[side] = (uint32_t)index->plan.over_budget;
	for (uint32_t i = 0; i < names->counts.file_count; i++) {
		const struct indexed_file *file = &names->files[i];

		if (build_id_equal(&file->build_id, &index->kernel.build_id))
			continue;
		header->modules[side] += !file->skipped;
		header->unread_modules[side] += file->skipped || file->incomplete;
	}
}

static bool collect_keys(const struct name_index *names, struct key_map *keys, struct error *err)
{
	for (uint32_t i = 0; i < names->counts.type_count; i++)
		if (!key_map_put(keys, names->types[i].key, 0, err))
			return false;
	return true;
}

/* `other` has the types to leave out, unless it is NULL. */
static bool add_side(struct diff_plan *plan, uint8_t side, const struct name_index *names,
		     const struct name_index *other, const char *wanted, struct error *err)
{
	SCOPED(key_map_fini) struct key_map common = { 0 };
	uint32_t first_file = (uint32_t)plan->files.count;

	if (other && !collect_keys(other, &common, err))
		return false;
	for (uint32_t i = 0; i < names->counts.file_count; i++)
		array_push(&plan->files, names->files[i].build_id);
	for (uint32_t i = 0; i < names->counts.type_count; i++) {
		const struct indexed_type *type = &names->types[i];

		if (key_map_find(&common, type->key ?: 1))
			continue;

		const char *name = name_index_spelling(names, type->spelling);
		if (!*name || (wanted && !text_equal(name, wanted)))
			continue;
		array_push(&plan->types,
			   (struct planned_type){ type->key, (uint32_t)plan->names.size,
						  first_file + type->file, (uint8_t)type->kind,
						  side, type->id });
		buffer_append(&plan->names, name, strlen(name) + 1);
	}
	return array_check(&plan->files, err) && array_check(&plan->types, err) &&
	       buffer_check(&plan->names, err);
}

static bool fill_plan(const struct search_indexes *indexes, const struct build_id kernels[2],
		      const char *name, struct diff_plan *plan, struct error *err)
{
	const struct search_index *sides[2];

	for (size_t i = 0; i < 2; i++) {
		if (!(sides[i] = index_of_vmlinux(indexes, &kernels[i]))) {
			plan->header.omission = MODULES_UNINDEXED;
			return true;
		}
		count_modules(sides[i], i, &plan->header);
	}
	if (!plan->header.modules[0] != !plan->header.modules[1]) {
		plan->header.omission = MODULES_ONE_SIDED;
		return true;
	}

	/* A key does not cover the size of pointers. */
	bool skips_common =
		!name && text_equal(sides[0]->kernel.arch.text, sides[1]->kernel.arch.text);
	for (uint8_t i = 0; i < 2; i++)
		if (!add_side(plan, i, &sides[i]->snapshot.index,
			      skips_common ? &sides[!i]->snapshot.index : NULL, name, err))
			return false;
	return true;
}

bool kernel_diff_plan(struct search_indexes *indexes, const struct build_id kernels[2],
		      const char *name, struct diff_plan *plan, struct error *err)
{
	pthread_rwlock_rdlock(&indexes->lock);

	bool done = fill_plan(indexes, kernels, name, plan, err);
	pthread_rwlock_unlock(&indexes->lock);
	return done;
}
