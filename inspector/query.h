/*
 * One question and its answer. The server runs a query in a worker and relinfo runs it directly,
 * so both give the same JSON.
 */
#pragma once

#include "inspector/catalog.h"

struct query {
	struct catalog *catalog;
	const struct workspace *workspace;
	/* An object of strings. "build_id" names the file, where there is one. */
	const cJSON *parameters;
	struct bytes body; /* followed by a NUL */

	/* An object, empty at first. After a failure, its members join the problem document. */
	cJSON *answer;
	/* If this is not left empty, it is the answer instead, as plain text. */
	struct buffer text;
};

typedef bool query_handler(struct query *query, struct error *err);

/* NULL if it was not given. */
static inline const char *query_parameter(const struct query *query, const char *name)
{
	return json_get_text(query->parameters, name);
}

/* Leaves *value alone if the parameter was not given. Errors name it. */
MUST_CHECK bool query_number(const struct query *query, const char *name, uint64_t *value,
			     struct error *err);
MUST_CHECK bool query_flag(const struct query *query, const char *name, bool *value,
			   struct error *err);

/* A parameter that must be given. */
MUST_CHECK bool query_build_id(const struct query *query, const char *name, struct build_id *id,
			       struct error *err);

/* Opens the file whose build id is in the parameter `name`, preferably the one for `role`. */
MUST_CHECK bool query_open(const struct query *query, const char *name, enum role role,
			   struct subject **out, struct error *err);

/*
 * The part of a list that `limit` and `cursor` ask for:
 *
 *	for (size_t i = 0; i < count && !page.full; i++)
 *		if (matches(i) && (item = page_add(&page, i)))
 *			describe(i, item);
 *
 * A list that can skip ahead starts at page.first.
 */
struct page {
	cJSON *list, *items;
	uint64_t first, room;
	bool full;
};

enum {
	PAGE_LIMIT_DEFAULT = 100,
	PAGE_LIMIT_MAX = 100000,
};

/* Adds "items" and "next" to `list`. Either text may be NULL. */
MUST_CHECK bool page_init(struct page *page, const char *limit, const char *cursor, cJSON *list,
			  struct error *err);

MUST_CHECK static inline bool query_page(const struct query *query, struct page *page,
					 struct error *err)
{
	return page_init(page, query_parameter(query, "limit"), query_parameter(query, "cursor"),
			 query->answer, err);
}

/* An object to fill, or NULL if the item is not on this page. Positions rise, and may have gaps. */
cJSON *page_add(struct page *page, uint64_t position);

/* For a list whose cursors are not positions: replaces the one that page_add() set. */
void page_set_next(struct page *page, const char *cursor);
