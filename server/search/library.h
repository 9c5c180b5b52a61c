/* Every shelf, as searches see them. One thread changes them; any may search. */
#pragma once

#include "inspector/query.h"
#include "inspector/search/name_search.h"
#include "server/search/shelf.h"

struct library {
	pthread_rwlock_t lock;      /* the thread that changes the shelves reads them without it */
	struct shelf_array shelves; /* the kernels in order, then the other files */
};

#define LIBRARY_INIT ((struct library){ .lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP })

void library_fini(struct library *library);

/* Brings the shelves and their plans up to date, with the editions that the store has for them. */
MUST_CHECK bool library_survey(struct library *library, struct server *server, struct error *err);

/* Gives the shelf `edition`, and leaves its last one there in exchange. */
void library_publish(struct library *library, struct shelf *shelf, const struct shelf_plan *plan,
		     struct edition *edition);

uint64_t library_pending(const struct library *library);

/* As searcher_find(). `surveyed` says whether the shelves stand for all that is to be served. */
MUST_CHECK bool library_find(struct library *library, bool surveyed, const struct kernel *scope,
			     struct name_search *search, struct page *page, struct error *err);
