/* Selecting the rows of one kernel. For this folder alone. */
#pragma once

#include "indexer/index/sql.h"

_Static_assert(KIND_MODULE == 1 && KIND_KERNEL == 2 && DEBUG_FULL == 2,
	       "queries spell these numbers out");

/* The second test lets SQLite use its partial index. */
#define HAS_RELEASE(table) table ".release = ?1 AND " table ".release != ''"

/*
 * Whether the row `e`, of the right release, belongs to the vmlinux that is bound; true if there is
 * none. The innermost query runs only when there is a second build.
 */
/* clang-format off */
#define BELONGS_TO_BUILD                                                                           \
	"(length(?3) = 0 OR e.build_id = ?3 OR (e.kind = 1 AND e.arch = ?2 AND e.build_id NOT IN ("\
	" SELECT r.build_id FROM elves k CROSS JOIN elves r ON r.package = k.package"              \
	" WHERE " HAS_RELEASE("k") " AND k.arch = ?2 AND k.kind = 2 AND k.build_id != ?3"          \
	" AND +r.build_id NOT IN ("                                                                \
	"  SELECT o.build_id FROM elves v CROSS JOIN elves o ON o.package = v.package"             \
	"  WHERE v.build_id = ?3))))"
/* clang-format on */

/* The first three parameters. */
#define SQL_KERNEL(kernel)                                                                         \
	SQL_TEXT((kernel)->release), SQL_TEXT((kernel)->arch.text), SQL_ID(&(kernel)->build_id)
