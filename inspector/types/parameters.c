#include "inspector/types/parameters.h"

#include "base/text.h"
#include "inspector/file_index.h"
#include "inspector/types/describe.h"

bool query_with_type_indexes(struct query *query, query_handler *handler, struct error *err)
{
	struct catalog *catalog = query->catalog;
	__auto_type open_index = catalog->open_index;
	bool exhaustive = false;

	if (!open_index || !query_flag(query, "exhaustive", &exhaustive, err))
		return handler(query, err);
	if (!exhaustive) {
		if (handler(query, err))
			return true;
		if (err->kind != ERR_BAD_INPUT && err->kind != ERR_UNSUPPORTED)
			return false;
		fail_without_answer(query);
		buffer_fini(&query->text);
	}
	catalog->open_index = NULL;

	bool done = handler(query, err);
	catalog->open_index = open_index;
	return done;
}

bool query_type_index(struct query *query, const char *name, struct type_index **out,
		      struct error *err)
{
	struct debug_file *file;
	struct build_id id;

	if (!query_build_id(query, name, &id, err) ||
	    !catalog_open_indexed(query->catalog, &id, INDEX_TYPES, &file, err) ||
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

bool is_member_path(const char *path)
{
	while (*path) {
		size_t length = strcspn(path, ".[]");

		if (!length)
			return false;
		for (path += length; *path == '['; path += length + 2) {
			length = strspn(path + 1, DIGITS);
			if (!length || path[1 + length] != ']')
				return false;
		}
		if (*path && *path++ != '.')
			return false;
	}
	return true;
}
