/* Borrowed byte ranges, and integers in either byte order at any alignment. */
#pragma once

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct bytes {
	const uint8_t *data;
	size_t size;
};

#define BYTES(pointer, length) ((struct bytes){ (const uint8_t *)(pointer), (length) })
#define BYTES_OF(object) BYTES(&(object), sizeof(object))
#define NO_BYTES BYTES(NULL, 0)
#define BYTES_OF_TEXT(text) BYTES(text, strlen(text))
#define BYTES_LITERAL(text) BYTES(text, sizeof(text) - 1)

static inline bool bytes_start_with(struct bytes bytes, struct bytes prefix)
{
	return bytes.size >= prefix.size && memcmp(bytes.data, prefix.data, prefix.size) == 0;
}

/* Whether `size` bytes at `offset` lie within `total`, without overflow. */
static inline bool range_fits(uint64_t offset, uint64_t size, uint64_t total)
{
	return offset <= total && size <= total - offset;
}

/* `alignment` need not be a power of two; 0 means none. Wraps around on overflow. */
static inline uint64_t align_up(uint64_t value, uint64_t alignment)
{
	return alignment > 1 && value % alignment ? value + (alignment - value % alignment) : value;
}

/* Reads `width` bytes, 1 to 8. The caller has checked the bounds. */
static inline uint64_t load_uint(const uint8_t *from, unsigned width, bool big_endian)
{
	uint64_t value = 0;
	uint32_t word;

	if (width == 8) {
		memcpy(&value, from, 8);
		return big_endian ? be64toh(value) : le64toh(value);
	}
	if (width == 4) {
		memcpy(&word, from, 4);
		return big_endian ? be32toh(word) : le32toh(word);
	}
	for (unsigned i = 0; i < width; i++)
		value = value << 8 | from[big_endian ? i : width - 1 - i];
	return value;
}

/* Writes the low `width` bytes of `value`, 1 to 8. The caller has checked the bounds. */
static inline void store_uint(uint8_t *to, unsigned width, bool big_endian, uint64_t value)
{
	if (width == 4) {
		uint32_t word = big_endian ? htobe32((uint32_t)value) : htole32((uint32_t)value);

		memcpy(to, &word, 4);
		return;
	}
	for (unsigned i = 0; i < width; i++, value >>= 8)
		to[big_endian ? width - 1 - i : i] = (uint8_t)value;
}

/* The value of the low `bits` bits, 1 to 64, as a two's complement number. */
static inline int64_t sign_extend(uint64_t value, unsigned bits)
{
	return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

/* Quickly true if twice `run` bytes in a row have no NUL, and false if no `run` bytes lack one. */
static inline bool bytes_lack_nul(struct bytes bytes, size_t run)
{
	for (size_t at = 0; range_fits(at, run, bytes.size); at += run)
		if (!memchr(bytes.data + at, 0, run))
			return true;
	return false;
}
