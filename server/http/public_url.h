/* The URL by which clients reach the server, for the few answers whose links must be absolute. */
#pragma once

#include "server/http/request.h"

/*
 * Appends it, with no slash at its end: that of --public-url, or else the one that Host and a
 * proxy's X-Forwarded- headers tell. Any client can send those, so no cache may share the reply.
 */
MUST_CHECK bool request_public_url(const struct request *request, struct buffer *url,
				   struct error *err);
