/* Reads a run of xz blocks as one stream, on several threads. */
#pragma once

#include "indexer/package/xz_blocks.h"

/*
 * Takes over the list of `blocks`, which is not empty. It uses up to `threads` threads, and for
 * each a dictionary and a fixed amount of memory. Damage is reported only when reading gets there.
 */
MUST_CHECK bool xz_reader_new(struct xz_blocks *blocks, unsigned threads, struct reader **out,
			      struct error *err);
