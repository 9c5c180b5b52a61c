/*
 * Packages that declare their build ids up front. A scan reads all such lists before it unpacks
 * anything, and a request for one of the ids then has its package scanned ahead of the others.
 */
#pragma once

#include "indexer/index/declared_ids.h"
#include "service/scan/context.h"

/* Has a worker read the package's list, and records it. A package without one is left alone. */
void declared_ids_read(struct scan_context *scan, const struct origin *package);

/* Scans a package from index_find_declaring() now, or waits for the thread that is doing so. */
MUST_CHECK bool declared_ids_scan_now(struct scan_context *scan, const struct origin *package,
				      struct error *err);
