/* The names that someone may have meant who asks for the history of one that no kernel has. */
#pragma once

#include "inspector/history/member.h"
#include "inspector/history/request.h"

enum {
	NEAR_NAMES_MAX = 8
};

/* The nearest come first. A zeroed struct is empty. */
struct near_names {
	size_t count;
	struct near_name {
		size_t distance;
		unsigned kind; /* as in struct name_record */
		char text[256];
	} items[NEAR_NAMES_MAX + 1];
};

/* Adds a file's names of the request's kind, and those of other kinds that are spelled the same. */
MUST_CHECK bool near_names_add_file(struct near_names *near, const struct history_request *request,
				    struct type_index *index, struct catalog *catalog,
				    struct error *err);

/* Adds the paths that leave the request's where that ends. */
MUST_CHECK bool near_names_add_members(struct near_names *near,
				       const struct history_request *request,
				       struct type_index *index, const struct dead_end *end,
				       struct error *err);

/* Adds `suggestions` to the problem document, and appends the first few to `hint`. */
void near_names_describe(const struct near_names *near, cJSON *problem, struct buffer *hint);
