/*
 * A growing byte string. A zeroed struct is empty. Running out of
 * memory is sticky: append freely, then call buffer_check() before using the contents.
 */
#pragma once

#include "base/array.h"

struct buffer {
	uint8_t *data; /* owned; a NUL always follows the contents */
	size_t size;
	size_t capacity;
	bool failed;
};

#define AUTO_BUFFER SCOPED(buffer_fini)

void buffer_fini(struct buffer *buffer);

/* Adds `size` bytes for the caller to fill and returns them, or NULL. */
void *buffer_extend(struct buffer *buffer, size_t size);
void buffer_append(struct buffer *buffer, const void *data, size_t size);
void buffer_append_text(struct buffer *buffer, const char *text);
void buffer_append_uleb(struct buffer *buffer, uint64_t number);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);

/* Shortens the contents to `size` bytes. */
void buffer_truncate(struct buffer *buffer, size_t size);

MUST_CHECK static inline bool buffer_check(const struct buffer *buffer, struct error *err)
{
	return !buffer->failed || fail_no_memory(err);
}

static inline const char *buffer_text(const struct buffer *buffer)
{
	return buffer->data ? (const char *)buffer->data : "";
}

static inline struct bytes buffer_bytes(const struct buffer *buffer)
{
	return BYTES(buffer_text(buffer), buffer->size);
}
