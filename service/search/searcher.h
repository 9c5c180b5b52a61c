/* Builds each kernel's search index in the background, and searches them. */
#pragma once

#include "indexer/index/kernels.h"
#include "inspector/history/history.h"
#include "inspector/types/diff_plan.h"
#include "service/search/context.h"

struct searcher;

/* It borrows `context`. */
MUST_CHECK bool searcher_new(const struct search_context *context, struct searcher **out,
			     struct error *err);
void searcher_free(struct searcher *searcher);

/* For tasks_start(). It returns soon after scanning is told to stop. */
void searcher_run(void *self);

/* The background jobs that are running or still to run. It never waits. */
uint64_t searcher_backlog(struct searcher *searcher);

/*
 * Fills the page with hits for `text`, and adds "complete" and "files" to its list. `kinds` is as
 * in struct name_search. A release that is not served is ERR_NOT_FOUND. It may block.
 */
MUST_CHECK bool searcher_find(struct searcher *searcher, const struct kernel *scope,
			      const char *text, uint32_t kinds, struct page *page,
			      struct error *err);

bool searcher_is_disabled(const struct searcher *searcher);

/*
 * Adds to each kernel that has no omission the modules that have exactly this name, as one of
 * `kinds`, and says if there may be more. It may block.
 */
MUST_CHECK bool searcher_add_modules(struct searcher *searcher, const char *name, uint32_t kinds,
				     struct history_kernel_array *kernels, struct error *err);

/* As kernel_diff_plan(). It may block. */
MUST_CHECK bool searcher_plan_diff(struct searcher *searcher, const struct build_id kernels[2],
				   const char *name, struct diff_plan *plan, struct error *err);
