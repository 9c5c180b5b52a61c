/* Forgets the scanned files that have been deleted or changed. */
#pragma once

#include "service/scan/context.h"

/* Checks every package; with -r, against the include and exclude patterns too. */
void groom_all(struct scan_context *scan);

/* For -G: groom_all(), and then gives the space that is free in the index back. */
void groom_and_compact(struct scan_context *scan);

/* Checks all but the rows that are keys of `seen`. Returns how many were gone. */
uint64_t groom_unseen(struct scan_context *scan, const struct key_map *seen);
