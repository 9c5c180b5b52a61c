/* Notes where a file's DWARF defines each name, in one quick pass. */
#pragma once

#include "inspector/types/index_data.h"

/* Fills the units, names and copies of an index that has its file and its DWARF. */
MUST_CHECK bool type_names_scan(struct type_index *index, struct error *err);
