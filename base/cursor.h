/*
 * Bounds-checked reading of untrusted bytes. Failure is sticky: a read past the end gives zero or
 * NULL, as do all later ones, so a caller checks once per record, before it uses any value.
 */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

struct cursor {
	const char *name; /* of the bytes, for messages; borrowed */
	struct bytes bytes;
	size_t offset; /* after a failure, where it happened */
	bool big_endian;
	bool failed;
};

static inline struct cursor cursor_over(const char *name, struct bytes bytes, bool big_endian)
{
	return (struct cursor){ .name = name, .bytes = bytes, .big_endian = big_endian };
}

static inline size_t cursor_remaining(const struct cursor *c)
{
	return c->failed ? 0 : c->bytes.size - c->offset;
}

static inline void cursor_seek(struct cursor *c, uint64_t offset)
{
	c->failed |= offset > c->bytes.size;
	if (!c->failed)
		c->offset = offset;
}

static inline const uint8_t *cursor_bytes(struct cursor *c, uint64_t size)
{
	c->failed |= size > cursor_remaining(c);
	if (c->failed || !c->bytes.data)
		return NULL;
	c->offset += size;
	return c->bytes.data + c->offset - size;
}

/* Skips padding, which may be cut short by the end of the bytes. */
static inline void cursor_align(struct cursor *c, unsigned alignment)
{
	uint64_t next = align_up(c->offset, alignment);

	cursor_seek(c, next < c->bytes.size ? next : c->bytes.size);
}

static inline uint64_t cursor_uint(struct cursor *c, unsigned width)
{
	const uint8_t *from = cursor_bytes(c, width);

	return from ? load_uint(from, width, c->big_endian) : 0;
}

static inline uint8_t cursor_u8(struct cursor *c)
{
	return (uint8_t)cursor_uint(c, 1);
}

static inline uint16_t cursor_u16(struct cursor *c)
{
	return (uint16_t)cursor_uint(c, 2);
}

static inline uint32_t cursor_u32(struct cursor *c)
{
	return (uint32_t)cursor_uint(c, 4);
}

static inline uint64_t cursor_u64(struct cursor *c)
{
	return cursor_uint(c, 8);
}

/* Bits beyond 64 are dropped. A signed number comes as its two's complement. */
static inline uint64_t cursor_leb128(struct cursor *c, bool is_signed)
{
	uint64_t value = 0;
	unsigned bits = 0;
	uint8_t byte;

	do {
		byte = cursor_u8(c);
		if (bits < 64) {
			value |= (uint64_t)(byte & 0x7f) << bits;
			bits += 7;
		}
	} while (byte & 0x80);
	return is_signed && bits < 64 ? (uint64_t)sign_extend(value, bits) : value;
}

static inline uint64_t cursor_uleb(struct cursor *c)
{
	if (cursor_remaining(c) && c->bytes.data[c->offset] < 0x80)
		return c->bytes.data[c->offset++];
	return cursor_leb128(c, false);
}

/* A string whose terminator lies within the bytes. */
static inline const char *cursor_string(struct cursor *c)
{
	size_t room = cursor_remaining(c);
	size_t length = room ? strnlen((const char *)c->bytes.data + c->offset, room) : 0;

	return (const char *)cursor_bytes(c, length + 1);
}

/* Fills `err` with `what`, the cursor's name and its offset, and is false. */
static inline bool cursor_error(const struct cursor *c, struct error *err, const char *what)
{
	return fail(err, ERR_BAD_INPUT, "%s: %s at offset 0x%zx", c->name, what, c->offset);
}
