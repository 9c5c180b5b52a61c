#include "server/http/guard.h"

#include "base/text.h"
#include "server/http/reply.h"

bool guard_require(struct request *request, enum access needed, struct error *err)
{
	const char *authorization = request_header(request, MHD_HTTP_HEADER_AUTHORIZATION);
	enum access access = tokens_check(request->server->tokens, authorization);

	if (access >= needed)
		return true;
	request->status = access == ACCESS_NONE ? MHD_HTTP_UNAUTHORIZED : MHD_HTTP_FORBIDDEN;
	if (access != ACCESS_NONE)
		return fail(err, ERR_BAD_REQUEST, "this token may only read");
	return fail(err, ERR_BAD_REQUEST, "%s",
		    authorization ? "the token is not known"
				  : "this needs a token: send 'Authorization: Bearer TOKEN'");
}

bool guard_admit(struct request *request, struct error *err)
{
	return !request->server->options->require_token ||
	       (request->route && request->route->flags & ROUTE_PUBLIC) ||
	       guard_require(request, ACCESS_READ, err);
}

bool guard_answer_preflight(struct request *request)
{
	struct buffer nothing = { 0 };
	struct error err;

	if (!request->server->options->cors || !text_equal(request->method, "OPTIONS") ||
	    !reply_buffer(request, MHD_HTTP_OK, NULL, &nothing, &err))
		return false;
	reply_header(request, "Access-Control-Allow-Methods", "GET, HEAD, POST, OPTIONS");
	reply_header(request, "Access-Control-Allow-Headers", "Authorization, Cache-Control, *");
	return true;
}

void guard_add_headers(struct request *request)
{
	if (request->status == MHD_HTTP_UNAUTHORIZED)
		reply_header(request, MHD_HTTP_HEADER_WWW_AUTHENTICATE,
			     "Bearer realm=\"relinfod\"");
	if (request->server->options->cors) {
		reply_header(request, MHD_HTTP_HEADER_ACCESS_CONTROL_ALLOW_ORIGIN, "*");
		reply_header(request, "Access-Control-Expose-Headers", "*");
	}
}
