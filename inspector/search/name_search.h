/* Finding and ranking the names of a name_index that hold some text. */
#pragma once

#include "base/json.h"
#include "inspector/search/name_index.h"
#include "inspector/search/name_match.h"

struct name_hit {
	const struct name_index *index;
	const struct name_entry *entry;
	const void *source;
	enum name_match match;
};

struct name_search {
	const char *text; /* not empty */
	uint32_t kinds;   /* a bit for each enum type_kind and enum name_kind */
	size_t wanted;
	bool is_exact; /* but for case */

	/* These two may change from one index to the next. */
	const char *arch;   /* only the files of this CPU; or empty */
	const void *source; /* copied to the hits. Of two that tie, the lower one's comes first */

	/* Of struct name_hit: the best so far, best first. The caller frees it. */
	ARRAY(struct name_hit) hits;
};

static inline bool name_search_covers(const struct name_search *search,
				      const struct indexed_file *file)
{
	return !*search->arch || arch_name_matches(file->arch.text, search->arch);
}

/* Merges the index's hits into search->hits. */
MUST_CHECK bool name_index_search(const struct name_index *index, struct name_search *search,
				  struct error *err);

/* Adds the fields of a hit, but for the release. */
void name_hit_to_json(const struct name_hit *hit, cJSON *item);
