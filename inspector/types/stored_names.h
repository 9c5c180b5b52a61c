/* Reads the names and their variants from a stored type index, one at a time. */
#pragma once

#include "inspector/types/index_data.h"

/* For an index that has its file: sets `compact`, and gives `names` a zeroed item for each. */
MUST_CHECK bool stored_names_open(struct type_index *index, struct error *err);

/* Fills that item. */
MUST_CHECK bool stored_name_read(struct type_index *index, size_t position, struct error *err);

/* The caller owns them. `fingerprinter` is for an index that has none stored. */
MUST_CHECK bool stored_variants_read(struct type_index *index, size_t position,
				     struct fingerprinter fingerprinter, struct type_variants *out,
				     struct error *err);
