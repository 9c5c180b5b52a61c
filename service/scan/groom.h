/* Forgets the scanned files that have been deleted or changed. */
#pragma once

#include "service/scan/context.h"

/*
 * Returns how many were gone. A scan gives the rows that it has `seen` as keys, and those are
 * passed over. With NULL every package is checked; with -r, against the include and exclude
 * patterns too.
 */
uint64_t groom(struct scan_context *scan, const struct key_map *seen);
