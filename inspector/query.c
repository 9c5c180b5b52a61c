#include "inspector/query.h"

#include "base/text.h"
#include "inspector/warning.h"

bool query_number(const struct query *query, const char *name, uint64_t *value, struct error *err)
{
	const char *text = query_parameter(query, name);

	return !text ||
	       (text_starts_with(text, "0x") ? text_parse_address(text, value)
					     : text_parse_decimal(text, value)) ||
	       fail(err, ERR_BAD_REQUEST, "%s: '%.100s' is not a number", name, text);
}

bool query_flag(const struct query *query, const char *name, bool *value, struct error *err)
{
	const char *text = query_parameter(query, name);

	if (!text)
		return true;
	*value = !*text || text_lists_word("1 true", text);
	return *value || text_lists_word("0 false", text) ||
	       fail(err, ERR_BAD_REQUEST, "%s: '%.100s' is neither 1 nor 0", name, text);
}

bool query_build_id(const struct query *query, const char *name, struct build_id *id,
		    struct error *err)
{
	const char *text = query_parameter(query, name);

	if (!text)
		return fail(err, ERR_BAD_REQUEST, "%s: a build id is required", name);
	return build_id_parse(text, id, err) || fail_within(err, "%s", name);
}

bool query_open(const struct query *query, const char *name, enum role role,
		struct debug_file **out, struct error *err)
{
	struct build_id id;

	return query_build_id(query, name, &id, err) &&
	       catalog_open_either(query->catalog, &id, role, out, err);
}

void query_warn_of_split(struct query *query, const struct debug_file *file)
{
	struct error warning;

	if (skeletons_warn(&file->skeletons, file->identity.name, &warning))
		result_warn(query->answer, "%s", warning.message);
}
