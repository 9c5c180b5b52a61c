#include "inspector/types/diff_all.h"

#include "inspector/types/describe.h"
#include "inspector/types/diff_list.h"

static bool add_name(struct diff_list *list, struct type_index *indexes[2],
		     struct type_name *names[2], struct error *err)
{
	for (size_t i = 0; i < 2; i++) {
		struct type_variants variants = { 0 };

		if (names[i] && !type_index_variants(indexes[i], names[i], false, &variants, err))
			return false;
		ARRAY_FOREACH(each, &variants)
			if (!array_add(
				    &list->sides[i], err,
				    (struct diff_type){ indexes[i], each->die, each->fingerprint }))
				return false;
	}
	return diff_list_add_name(list, err);
}

bool diff_all_types(struct query *query, struct type_index *indexes[2], struct error *err)
{
	SCOPED(diff_list_fini) struct diff_list list = { 0 };
	size_t next[2] = { 0 };

	if (!diff_list_init(&list, query, err) || !type_index_check_whole(indexes[0], err) ||
	    !type_index_check_whole(indexes[1], err))
		return fail_without_answer(query);
	for (uint64_t step = 0; !list.page.full; step++) {
		struct type_name *names[2] = { 0 };

		for (size_t i = 0; i < 2; i++)
			if (next[i] < indexes[i]->names.count &&
			    !type_index_name(indexes[i], next[i], &names[i], err))
				return fail_without_answer(query);

		int order = names[0] && names[1] ? type_name_compare(names[0], names[1]) : 0;
		if (order)
			names[order < 0] = NULL;

		const struct type_name *name = names[0] ?: names[1];
		if (!name)
			break;
		next[0] += names[0] != NULL;
		next[1] += names[1] != NULL;
		if (diff_list_start_name(&list, step, name->kind, name->text) &&
		    !add_name(&list, indexes, names, err))
			return fail_without_answer(query);
	}
	if (indexes[0]->file->identity.kind == KIND_KERNEL &&
	    indexes[1]->file->identity.kind == KIND_KERNEL)
		diff_list_count_modules(&list, 0, 0);
	return true;
}
