/* One scan: finds the new and changed files under every path, and takes them in on all cores. */
#pragma once

#include "server/server.h"

/* Ends by forgetting the files that are gone, and logging one line of totals. */
void round_run(struct server *server);
