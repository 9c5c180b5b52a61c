#include "server/http/preconditions.h"

#include "base/text.h"
#include "server/http/fields.h"

/* A date that is malformed, or is one of several, counts as absent. */
static bool read_date(const struct request *request, const char *name, time_t *when)
{
	AUTO_BUFFER struct buffer joined = { 0 };

	return field_parse_date(request_header_lines(request, name, &joined), when);
}

static bool is_as_expected(const struct request *request, const struct representation *current)
{
	AUTO_BUFFER struct buffer joined = { 0 };
	const char *tags = request_header_lines(request, MHD_HTTP_HEADER_IF_MATCH, &joined);
	time_t since;

	if (tags)
		return field_lists_etag(tags, current->etag, COMPARE_STRONGLY);
	return !current->has_date ||
	       !read_date(request, MHD_HTTP_HEADER_IF_UNMODIFIED_SINCE, &since) ||
	       current->modified <= since;
}

static bool client_has_it(const struct request *request, const struct representation *current)
{
	AUTO_BUFFER struct buffer joined = { 0 };
	const char *tags = request_header_lines(request, MHD_HTTP_HEADER_IF_NONE_MATCH, &joined);
	time_t since;

	if (tags)
		return field_lists_etag(tags, current->etag, COMPARE_WEAKLY);
	return current->has_date && read_date(request, MHD_HTTP_HEADER_IF_MODIFIED_SINCE, &since) &&
	       (current->only_own_date_counts ? current->modified == since
					      : current->modified <= since);
}

enum precondition_verdict preconditions_evaluate(const struct request *request,
						 const struct representation *current)
{
	if (!is_as_expected(request, current))
		return PRECONDITION_FAILED;
	return client_has_it(request, current) ? NOT_MODIFIED : PRECONDITIONS_HOLD;
}

bool preconditions_refuse(struct request *request, const struct representation *current,
			  struct error *err)
{
	request->status = MHD_HTTP_PRECONDITION_FAILED;
	if (request_header(request, MHD_HTTP_HEADER_IF_MATCH))
		return fail(err, ERR_CONFLICT, "If-Match does not hold: the ETag is %s",
			    current->etag);
	return fail(err, ERR_CONFLICT, "If-Unmodified-Since does not hold: the file is of %s",
		    field_format_date(current->modified).text);
}

static bool header_names(const struct request *request, const char *name,
			 enum etag_comparison comparison, const char *etag, const char *rather_than)
{
	AUTO_BUFFER struct buffer joined = { 0 };
	const char *tags = request_header_lines(request, name, &joined);

	return field_lists_etag(tags, etag, comparison) &&
	       !field_lists_etag(tags, rather_than, comparison);
}

bool preconditions_name(const struct request *request, const char *etag, const char *rather_than)
{
	return header_names(request, MHD_HTTP_HEADER_IF_MATCH, COMPARE_STRONGLY, etag,
			    rather_than) ||
	       header_names(request, MHD_HTTP_HEADER_IF_NONE_MATCH, COMPARE_WEAKLY, etag,
			    rather_than);
}

const char *preconditions_range(const struct request *request, const char *etag)
{
	const char *range = request_header(request, MHD_HTTP_HEADER_RANGE);
	const char *condition = request_header(request, MHD_HTTP_HEADER_IF_RANGE);
	struct byte_range unused;

	if (!text_equal(request->method, "GET") ||
	    field_parse_range(range, UINT64_MAX, &unused) == RANGE_IGNORED)
		return NULL;
	return !condition || text_equal(condition, etag) ? range : NULL;
}
