/* From what a user calls a type to its definition. */
#pragma once

#include "inspector/query.h"
#include "inspector/types/index.h"

struct type_request {
	enum type_kind kind; /* TYPE_NONE: any */
	const char *name;    /* "-" for an anonymous type */
	const char *id;      /* or NULL */
	bool exhaustive;
};

struct found_type {
	struct type_index *index; /* of the file that defines it */
	Dwarf_Die die;
	struct type_variants variants;      /* all of its name; none if it is anonymous */
	const struct type_variant *variant; /* the one that it is, if any */
};

/* Takes `struct/page`, `struct page` or `page`. The name points into `text`. */
void type_request_parse(const char *text, struct type_request *request);

/* With ERR_NOT_FOUND, the query's answer gets `suggestions`. */
MUST_CHECK bool type_lookup(struct query *query, struct type_index *index,
			    const struct type_request *request, struct found_type *found,
			    struct error *err);

/* Replaces `found` with what is under its typedefs and qualifiers, defined if any file does so. */
MUST_CHECK bool type_lookup_resolved(struct query *query, struct found_type *found,
				     struct error *err);
