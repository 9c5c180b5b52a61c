/*
 * Prints a JSON object one of whose members is a long array, without holding all of that in
 * memory: items are drained from it as it grows, and a long text goes to an unnamed file. The bytes
 * are those of json_print(). A failure is sticky. Where a stream may be NULL, nothing is drained.
 */
#pragma once

#include "base/json.h"
#include "base/spool.h"

enum {
	JSON_STREAM_MEMORY_MAX = 1 << 20
};

struct json_stream {
	struct spool text;
	const char *key; /* of the array, once any of it is drained; borrowed */
	unsigned undrained;
	struct error failure;
};

struct json_stream json_stream_in(const struct scratch *scratch);
void json_stream_fini(struct json_stream *stream);

/* Call it before each item is added to `array`, the member `key`. It may delete the earlier ones.
 */
void json_stream_drain(struct json_stream *stream, const char *key, cJSON *array);

/* The same for an array that a json_writer has begun in `text`. */
void json_stream_drain_text(struct json_stream *stream, const char *key, struct buffer *text);

/* Leaves all of `object` in stream->text. If nothing was drained, that is in memory, at any size.
 */
MUST_CHECK bool json_stream_finish(struct json_stream *stream, const cJSON *object,
				   struct error *err);
