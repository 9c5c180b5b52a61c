/* Numbers of any width, packed from the lowest bit of each byte upwards, whatever the host. */
#pragma once

#include <sys/param.h>

#include "base/buffer.h"

/* A zeroed struct is empty. Running out of memory is sticky in `bytes`. */
struct bit_writer {
	struct buffer bytes;
	uint64_t pending;
	unsigned pending_count;
};

static inline unsigned bit_width(uint64_t value)
{
	return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

static inline uint64_t low_bits(uint64_t value, unsigned width)
{
	return width < 64 ? value & ((UINT64_C(1) << width) - 1) : value;
}

static inline uint64_t bits_written(const struct bit_writer *out)
{
	return 8 * (uint64_t)out->bytes.size + out->pending_count;
}

/* `value` fits in `width` bits, 0 to 64. */
static inline void bits_put(struct bit_writer *out, uint64_t value, unsigned width)
{
	unsigned used = out->pending_count % 64, room = 64 - used;

	out->pending |= value << used;
	if (width < room) {
		out->pending_count += width;
		return;
	}

	uint64_t word = htole64(out->pending);
	buffer_append(&out->bytes, &word, sizeof word);
	out->pending = room < 64 ? value >> room : 0;
	out->pending_count = width - room;
}

/* Pads the last byte, so that `bytes` has everything. */
static inline void bits_flush(struct bit_writer *out)
{
	uint64_t word = htole64(out->pending);

	buffer_append(&out->bytes, &word, (out->pending_count + 7) / 8);
	out->pending = out->pending_count = 0;
}

enum {
	BITS_PEEKED = 56,
	CODE_ZEROS_MAX = 32,
};

/* At least BITS_PEEKED bits, from bit `at`. Those past the end are 0. */
static inline uint64_t bits_peek(struct bytes bytes, uint64_t at)
{
	uint64_t first = at / 8, word = 0;

	if (first + sizeof word <= bytes.size)
		memcpy(&word, bytes.data + first, sizeof word);
	else if (first < bytes.size)
		memcpy(&word, bytes.data + first, bytes.size - first);
	return le64toh(word) >> at % 8;
}

static inline uint64_t bits_at(struct bytes bytes, uint64_t at, unsigned width)
{
	uint64_t value = bits_peek(bytes, at);

	if (width > BITS_PEEKED)
		value = low_bits(value, 32) | bits_peek(bytes, at + 32) << 32;
	return low_bits(value, width);
}

/*
 * An exponential Golomb code of order `order`, at most 16: a value below 2^order takes order + 1
 * bits, and each doubling two more.
 */
static inline void bits_put_code(struct bit_writer *out, uint32_t value, unsigned order)
{
	uint64_t raised = value + (UINT64_C(1) << order);
	unsigned zeros = MIN(bit_width(raised >> (order + 1)), CODE_ZEROS_MAX),
		 width = zeros + order;

	bits_put(out, UINT64_C(1) << zeros, zeros + 1);
	bits_put(out, low_bits(raised, width), width);
}

struct bit_reader {
	struct bytes bytes;
	uint64_t at;
};

static inline bool bits_next_flag(struct bit_reader *in)
{
	return bits_peek(in->bytes, in->at++) & 1;
}

/* Any bits give some number. */
static inline uint32_t bits_next_code(struct bit_reader *in, unsigned order)
{
	uint64_t word = bits_peek(in->bytes, in->at);
	unsigned zeros = MIN((unsigned)__builtin_ctzll(word | UINT64_C(1) << 63), CODE_ZEROS_MAX);
	unsigned width = zeros + order;

	in->at += zeros + 1;
	word = zeros + 1 + width <= BITS_PEEKED ? word >> (zeros + 1)
						: bits_peek(in->bytes, in->at);
	in->at += width;
	return (uint32_t)(low_bits(word, width) + (low_bits(UINT64_MAX, zeros) << order));
}

/* A difference, modulo 2^32, as a number that is small if the difference is: 0, -1, 1, -2... */
static inline uint32_t zigzag(uint32_t difference)
{
	return difference << 1 ^ -(difference >> 31);
}

static inline uint32_t unzigzag(uint32_t number)
{
	return number >> 1 ^ -(number & 1);
}
