/* Writes a file's type index. dwarf/compact/format.h describes it. */
#pragma once

#include "inspector/dwarf/compact/format.h"
#include "inspector/file_index.h"

enum {
	/* Raise it too for a change in what the writer computes, such as fingerprints or variants.
	 */
	TYPE_INDEX_FORMAT = COMPACT_FORMAT
};

derive_function type_index_write;
