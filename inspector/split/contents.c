#include "inspector/split/contents.h"

#include "inspector/split/split_file.h"

bool split_contents_detect(const struct elf_image *image)
{
	const struct elf_section *units = elf_find_section(image, ".debug_info.dwo")
						  ?: elf_find_section(image, ".zdebug_info.dwo");

	return units && units->data;
}

bool split_contents_list(struct bytes file, const struct workspace *workspace,
			 struct dwo_id_array *ids, struct error *err)
{
	SCOPED(split_file_fini) struct split_file split;

	if (!split_file_init(&split, file, workspace, err))
		return false;
	ARRAY_FOREACH(unit, &split.units)
		if (!unit->is_type)
			array_push(ids, unit->id);
	return array_check(ids, err);
}
