/* The things in a kernel's files that go by the name of a history. */
#pragma once

#include "inspector/history/request.h"
#include "inspector/types/index.h"

enum {
	CANDIDATES_MAX = 64
};

/* It is good as long as its files. */
struct candidate {
	struct type_index *index;
	Dwarf_Die die; /* void for what has a symbol and no DWARF */
	/* Owned: `module`, `file` and `line`; and for a function `attach`, and perhaps `symbols`.
	 */
	cJSON *summary;
	bool is_inlined, has_code, is_external;
};
DEFINE_ARRAY(candidate);

void candidates_fini(struct candidate_array *candidates);

/*
 * Appends those of one file that pass the request's `file`, the likeliest first, up to
 * CANDIDATES_MAX in all. `symbols` is the same file or its address index; types do not need it.
 */
MUST_CHECK bool candidates_find(const struct history_request *request, struct catalog *catalog,
				struct debug_file *types, struct debug_file *symbols,
				struct candidate_array *candidates, struct error *err);

/*
 * The one that continues `last`, which is the summary of an earlier kernel's, or NULL: preferably
 * one from the same source file, and then one from the same module. There is at least one.
 */
struct candidate *candidates_choose(const struct candidate_array *candidates, const cJSON *last);

/* Whether two summaries name the same source file, wherever it was built. */
bool candidate_sources_match(const cJSON *a, const cJSON *b);
