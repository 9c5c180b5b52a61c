/* Opens a scanned file on a worker's behalf: workers open no paths and start no programs. */
#pragma once

#include "server/server.h"

/*
 * Gives the file's bytes, or the output of its -Z command, which is cut short when `lane` stops.
 * The caller owns the descriptor. ERR_CONFLICT if the file no longer has this stamp.
 */
MUST_CHECK bool package_file_open(struct server *server, enum lane lane, const char *path,
				  struct stamp stamp, struct region *contents, struct error *err);
