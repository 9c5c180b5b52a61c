/* Who may ask: tokens, and pages of other origins. */
#pragma once

#include "server/http/request.h"
#include "server/tokens.h"

/* Fails with 401, or with 403 for a token that is known but allows less. */
MUST_CHECK bool guard_require(struct request *request, enum access needed, struct error *err);

/* Applies --require-token. A request without a route is guarded too, so that it learns nothing. */
MUST_CHECK bool guard_admit(struct request *request, struct error *err);

/* With --cors, whether this is a browser's preflight request, which has now been answered. */
bool guard_answer_preflight(struct request *request);

/* Adds to a reply the headers that --cors and status 401 call for. */
void guard_add_headers(struct request *request);
