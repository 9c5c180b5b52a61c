/* What the queries about remote packages share. For this folder alone. */
#pragma once

#include "indexer/index/rows.h"
#include "indexer/remote_package.h"

_Static_assert(PACKAGE_DEBUG == 0 && PACKAGE_CODE == 1 && PACKAGE_UNSIGNED_CODE == 2 &&
		       PACKAGE_SOURCES == 4,
	       "queries spell these numbers out");

#define IS_READ(table) "EXISTS (SELECT 1 FROM packages WHERE packages.path = " table ".path)"

/* Of a package of a kernel: its build's debug packages will not tell which ids it holds. */
#define IDS_ARE_PENDING                                                                            \
	"listed AND release != '' AND role != 0 AND NOT has_ids AND NOT coalesce((SELECT"          \
	" min(d.has_ids) FROM remote_packages d WHERE d.build = remote_packages.build"             \
	" AND d.role = 0 AND d.listed), 0)"

/* The table is called r. Of the repositories that offer it, one that works is taken. */
#define SELECT_REMOTE                                                                                \
	"SELECT r.id, r.size, r.checksum, r.role, r.name, r.build, r.wanted_at > 0, r.failure,"      \
	" r.failures, r.retry_at, r.dropped_at, r.kept, y.base, o.path, y.name, y.needs_signatures," \
	" r.arch, " ORIGIN_COLUMNS                                                                   \
	" FROM remote_packages r LEFT JOIN packages p ON p.path = r.path"                            \
	" LEFT JOIN offers o ON o.package = r.id AND o.repository = (SELECT repository FROM offers"  \
	"  JOIN repositories ON id = repository WHERE package = r.id"                                \
	"  ORDER BY error != '', needs_signatures, id LIMIT 1)"                                      \
	" LEFT JOIN repositories y ON y.id = o.repository"

void row_read_remote(struct sql *row, struct remote_package *package);
