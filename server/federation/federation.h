/* Asking the servers in DEBUGINFOD_URLS for what we lack. */
#pragma once

#include "server/server.h"

MUST_CHECK bool federation_new(struct server *server, struct federation **out, struct error *err);
void federation_free(struct federation *federation);
