#include "cli/client/refusal.h"

#include "base/json.h"
#include "base/text.h"

static enum error_kind kind_of(unsigned status)
{
	switch (status) {
	case 400:
		return ERR_BAD_REQUEST;
	case 404:
		return ERR_NOT_FOUND;
	case 409:
		return ERR_CONFLICT;
	case 413:
		return ERR_TOO_LARGE;
	case 422:
		return ERR_BAD_INPUT;
	default:
		return ERR_BUSY;
	}
}

static void describe_denial(const struct reply *reply, const char *server, const char *detail,
			    struct error *err)
{
	if (reply->status == 401)
		error_set(
			err, ERR_IO,
			"%s needs a token that it knows: give it in --token-file, RELINFO_TOKEN or"
			" DEBUGINFOD_HEADERS_FILE%s",
			server,
			reply->was_redirected
				? ". It redirects, and no token follows to another scheme, host or port"
				: "");
	else
		error_set(err, ERR_IO, "%s denies access%s%s", server, detail ? ": " : "",
			  detail ?: "");
}

/* The API's advice names one of its parameters, which a command line does not have. */
static void describe_candidates(const cJSON *candidates, struct error *err)
{
	AUTO_BUFFER struct buffer list = { 0 };
	const cJSON *each;

	cJSON_ArrayForEach(each, candidates)
		buffer_printf(&list, "%s%s (%s)", list.size ? ", " : "",
			      json_get_text(each, "build_id") ?: "?",
			      json_get_text(each, "arch") ?: "?");
	error_set(err, ERR_CONFLICT, "release %s is ambiguous: it fits %s",
		  json_get_text(candidates->child, "release") ?: "?", buffer_text(&list));
}

void refusal_read(const struct reply *reply, const char *server, bool is_api, struct error *err)
{
	const char *body = buffer_text(&reply->body);
	AUTO_JSON cJSON *problem = NULL;
	char line[sizeof err->message];
	const char *detail = NULL;

	if (text_equal(reply->type, "application/problem+json") &&
	    json_parse(buffer_bytes(&reply->body), &problem, err))
		detail = json_get_text(problem, "detail");
	text_copy(line, sizeof line, body, strcspn(body, "\r\n"));
	if (!is_api && text_equal(reply->type, "text/plain"))
		detail = line;

	const cJSON *candidates = json_get(problem, "candidates");
	if (reply->status == 401 || reply->status == 403)
		describe_denial(reply, server, detail, err);
	else if (reply->status == 409 && cJSON_GetArraySize(candidates))
		describe_candidates(candidates, err);
	else if (detail && *detail)
		error_set(err, kind_of(reply->status), "%s", detail);
	else if (reply->status >= 502 || reply->status == 413 || reply->status == 429 || !is_api)
		/* These may come from a proxy. */
		error_set(err, reply->status == 404 ? ERR_NOT_FOUND : ERR_BUSY,
			  "%s answers with status %u", server, reply->status);
	else
		error_set(err, ERR_UNSUPPORTED,
			  "%s is not a relinfod: it answers a question with status %u", server,
			  reply->status);
}
