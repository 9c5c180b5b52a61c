/* Writes the part of an address index that frame_rows.h describes. */
#pragma once

#include <zstd.h>

#include "inspector/addresses/source/source_map.h"

/* It fails if source_map_walk() does. */
MUST_CHECK bool frame_table_write(struct source_map *map, ZSTD_CCtx *zstd, struct buffer *out,
				  struct error *err);
