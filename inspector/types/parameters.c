#include "inspector/types/parameters.h"

#include "base/text.h"

bool query_type_index(struct query *query, const char *name, struct type_index **out,
		      struct error *err)
{
	struct debug_file *file;

	if (!query_open(query, name, ROLE_DEBUGINFO, &file, err) ||
	    !type_index_of(file, query->catalog, out, err))
		return false;
	query_warn_of_split(query, file);
	return true;
}

bool query_type_kind(const struct query *query, enum type_kind *kind, struct error *err)
{
	const char *text = query_parameter(query, "kind");

	if (!text)
		return true;
	*kind = type_kind_parse(text);
	return *kind != TYPE_NONE || text_equal(text, "any") ||
	       fail(err, ERR_BAD_REQUEST,
		    "kind: '%.100s' is none of struct, union, class, enum, typedef, base and any",
		    text);
}

bool query_wants_name(const struct query *query, const char *name)
{
	const char *part = query_parameter(query, "q");

	return !part || strcasestr(name ?: "", part);
}
