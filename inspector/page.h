/*
 * The part of a list that `limit` and `cursor` ask for:
 *
 *	for (size_t i = 0; i < count && !page.full; i++)
 *		if (matches(i) && (item = page_add(&page, i)))
 *			describe(i, item);
 *
 * A list that can skip ahead starts at page.first.
 */
#pragma once

#include "base/json_stream.h"

struct page {
	cJSON *list, *items;
	uint64_t first, room;
	bool full;
	struct json_stream *stream; /* if this is set, earlier items leave `items` for it */
};

enum {
	PAGE_LIMIT_DEFAULT = 100,
	PAGE_LIMIT_MAX = 100000,
};

/* Adds "items" and "next" to `list`. Either text may be NULL. */
MUST_CHECK bool page_init(struct page *page, const char *limit, const char *cursor, cJSON *list,
			  struct error *err);

/*
 * An object to fill before the next call, or NULL if the item is not on this page. Positions rise,
 * and may have gaps.
 */
cJSON *page_add(struct page *page, uint64_t position);

/* For a list whose cursors are not positions: replaces the one that page_add() set. */
void page_set_next(struct page *page, const char *cursor);
