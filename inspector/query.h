/*
 * One question and its answer. The server runs a query in a worker and relinfo runs it directly,
 * so both give the same JSON.
 */
#pragma once

#include "inspector/debug_file.h"
#include "inspector/page.h"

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
	/* What prints `answer`, and takes a long array of it as that grows; or NULL. */
	struct json_stream *stream;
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
			   struct debug_file **out, struct error *err);

/* After debug_file_dwarf(): adds to the answer's "warning" if split units of the file are unread.
 */
void query_warn_of_split(struct query *query, const struct debug_file *file);

/* The page that the parameters `limit` and `cursor` ask for, in the answer. */
MUST_CHECK static inline bool query_page(const struct query *query, struct page *page,
					 struct error *err)
{
	if (!page_init(page, query_parameter(query, "limit"), query_parameter(query, "cursor"),
		       query->answer, err))
		return false;
	page->stream = query->stream;
	return true;
}
