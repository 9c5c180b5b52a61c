/* Packed data is a series of parts, each led by its size. Numbers are in LEB128. */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"

/* If `part` ran out of memory, so has `out`. */
static inline void part_put(struct buffer *out, const struct buffer *part)
{
	buffer_append_uleb(out, part->size);
	buffer_append(out, part->data, part->size);
	out->failed |= part->failed;
}

/* Empty if `c` fails. */
static inline struct bytes part_next(struct cursor *c)
{
	uint64_t size = cursor_uleb(c);
	const uint8_t *data = cursor_bytes(c, size);

	return BYTES(data, data ? size : 0);
}
