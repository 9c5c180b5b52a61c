/* What a reply that is no success means. */
#pragma once

#include "cli/client/exchange.h"

/* Fills `err`. `server` is the URL to show. Only the API refuses with problem documents. */
void refusal_read(const struct reply *reply, const char *server, bool is_api, struct error *err);
