#include "inspector/dwarf/skeletons.h"

#include <inttypes.h>
#include <stdio.h>

#include "inspector/dwarf/die.h"

const char *skeleton_dwo_name(Dwarf_Die *root)
{
	Dwarf_Attribute name;

	return dwarf_formstring(dwarf_attr(root, DW_AT_dwo_name, &name)
					?: dwarf_attr(root, DW_AT_GNU_dwo_name, &name));
}

/* libdw takes a DWARF 4 skeleton that has children for a split unit. */
static bool is_skeleton(Dwarf_Die *root, uint64_t *dwo_id)
{
	uint8_t type;

	if (die_is_void(root) ||
	    dwarf_cu_info(root->cu, NULL, &type, NULL, NULL, dwo_id, NULL, NULL) != 0)
		return false;
	return type == DW_UT_skeleton ||
	       ((type == DW_UT_compile || type == DW_UT_split_compile) && skeleton_dwo_name(root));
}

bool skeletons_init(struct skeletons *skeletons, Dwarf *dwarf, struct error *err)
{
	Dwarf_CU *cu = NULL;
	Dwarf_Die root;
	uint64_t dwo_id;

	*skeletons = (struct skeletons){ 0 };
	while (dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &root, NULL) == 0) {
		if (!is_skeleton(&root, &dwo_id))
			continue;

		struct skeleton *skeleton = array_extend(skeletons, 1);
		char problem[500];

		if (!skeleton)
			return fail_no_memory(err);
		snprintf(problem, sizeof problem, "%.400s is missing (DWO id 0x%016" PRIx64 ")",
			 skeleton_dwo_name(&root) ?: "an unnamed .dwo file", dwo_id);
		*skeleton = (struct skeleton){ dwarf_dieoffset(&root), dwo_id,
					       .problem = strdup(problem) };
		skeletons->unread++;
		if (!skeleton->problem)
			return fail_no_memory(err);
	}
	return true;
}

void skeletons_fini(struct skeletons *skeletons)
{
	ARRAY_FOREACH(each, skeletons)
		free(each->problem);
	array_fini(skeletons);
}

static int by_root(const void *left, const void *right)
{
	const struct skeleton *a = left, *b = right;

	return COMPARE(a->root, b->root);
}

const struct skeleton *skeletons_find(const struct skeletons *skeletons, Dwarf_Die *root)
{
	uint64_t dwo_id;

	if (!skeletons->count || !is_skeleton(root, &dwo_id))
		return NULL;
	return array_search(skeletons, &(struct skeleton){ dwarf_dieoffset(root) }, by_root);
}

const char *skeletons_problem(const struct skeletons *skeletons)
{
	for (size_t i = 0; skeletons->unread && i < skeletons->count; i++)
		if (!skeletons->items[i].joined)
			return skeletons->items[i].problem;
	return NULL;
}

bool skeletons_warn(const struct skeletons *skeletons, const char *name, struct error *warning)
{
	if (skeletons->unread)
		error_set(warning, ERR_NOT_FOUND,
			  "the split DWARF of %zu unit%s of %s is left out: %s", skeletons->unread,
			  skeletons->unread == 1 ? "" : "s", name, skeletons_problem(skeletons));
	return skeletons->unread;
}
