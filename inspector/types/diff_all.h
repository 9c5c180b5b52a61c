/* The list of all the types that differ between two files. */
#pragma once

#include "inspector/query.h"
#include "inspector/types/index.h"

/* Fills the query's answer with a page of them. `indexes` holds the old file's, then the new's. */
MUST_CHECK bool diff_all_types(struct query *query, struct type_index *indexes[2],
			       struct error *err);
