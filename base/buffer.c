#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

void buffer_fini(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){ 0 };
}

void *buffer_extend(struct buffer *buffer, size_t size)
{
	buffer->failed |= size >= SIZE_MAX / 2 - buffer->size;
	if (buffer->failed)
		return NULL;

	size_t needed = buffer->size + size + 1;
	if (needed > buffer->capacity) {
		size_t doubled = buffer->capacity * 2 + 64;
		size_t capacity = needed > doubled ? needed : doubled;
		uint8_t *grown = realloc(buffer->data, capacity);

		if (!grown) {
			buffer->failed = true;
			return NULL;
		}
		buffer->data = grown;
		buffer->capacity = capacity;
	}
	buffer->size += size;
	buffer->data[buffer->size] = 0;
	return buffer->data + buffer->size - size;
}

void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
	void *room = buffer_extend(buffer, size);

	if (room && size)
		memcpy(room, data, size);
}

void buffer_append_text(struct buffer *buffer, const char *text)
{
	buffer_append(buffer, text, strlen(text));
}

void buffer_append_uleb(struct buffer *buffer, uint64_t number)
{
	uint8_t bytes[10];
	size_t size = 0;

	for (; number > 0x7f; number >>= 7)
		bytes[size++] = (uint8_t)number | 0x80;
	bytes[size++] = (uint8_t)number;
	buffer_append(buffer, bytes, size);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	char small[256];
	va_list arguments;

	va_start(arguments, format);
	size_t length = (size_t)vsnprintf(small, sizeof small, format, arguments);
	va_end(arguments);
	if (length < sizeof small) {
		buffer_append(buffer, small, length);
		return;
	}

	char *room = buffer_extend(buffer, length);
	if (!room)
		return;
	va_start(arguments, format);
	vsnprintf(room, length + 1, format, arguments);
	va_end(arguments);
}

void buffer_truncate(struct buffer *buffer, size_t size)
{
	if (size >= buffer->size)
		return;
	buffer->size = size;
	buffer->data[size] = 0;
}
