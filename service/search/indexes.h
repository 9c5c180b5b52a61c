/* The search index of every kernel. One thread changes them; any may search. */
#pragma once

#include "inspector/history/history.h"
#include "inspector/search/name_search.h"
#include "service/search/kernel_index.h"

struct search_indexes {
	pthread_rwlock_t lock; /* the thread that changes the indexes reads them without it */
	struct search_index_array list; /* the kernels in order, then the other files */
};

#define SEARCH_INDEXES_INIT                                                                        \
	((struct search_indexes){ .lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP })

void search_indexes_fini(struct search_indexes *indexes);

/* Brings the indexes and their plans up to date, with the snapshots that the store has for them. */
MUST_CHECK bool search_indexes_refresh(struct search_indexes *indexes,
				       const struct search_context *context, struct error *err);

/* Gives the index `snapshot`, and leaves its last one there in exchange. */
void search_indexes_publish(struct search_indexes *indexes, struct search_index *index,
			    const struct search_plan *plan, struct search_snapshot *snapshot);

/* Empties those whose files have been written to. Returns whether there were any. */
bool search_indexes_drop_damaged(struct search_indexes *indexes);

/* The files that wait to be read, but for those of indexes that keep failing. */
uint64_t search_indexes_pending(const struct search_indexes *indexes);

/* As searcher_add_modules(). */
MUST_CHECK bool search_indexes_add_modules(struct search_indexes *indexes, bool is_fresh,
					   struct name_search *search,
					   struct history_kernel *kernel, struct error *err);

/* As searcher_find(). `is_fresh` says whether the indexes stand for all that is to be served. */
MUST_CHECK bool search_indexes_find(struct search_indexes *indexes, bool is_fresh,
				    const struct kernel *scope, struct name_search *search,
				    struct page *page, struct error *err);
