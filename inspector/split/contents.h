/* Which split units a file holds, for those who look for one and read no DWARF themselves. */
#pragma once

#include "base/workspace.h"
#include "elf/image.h"

struct dwo_id_array {
	ARRAY_FIELDS(uint64_t);
};

/* Whether the file has sections of split units. */
bool split_contents_detect(const struct elf_image *image);

/* Appends the DWO id of each compilation unit in `file`, an ELF file. */
MUST_CHECK bool split_contents_list(struct bytes file, const struct workspace *workspace,
				    struct dwo_id_array *ids, struct error *err);
