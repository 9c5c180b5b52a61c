/* SHA-256 and SHA-512: the digests that a stranger cannot forge. */
#pragma once

#include <nettle/sha2.h>

#include "base/stream.h"

/* Plain data. Its size tells its kind; 0 is none. */
struct checksum {
	uint8_t size;
	uint8_t data[SHA512_DIGEST_SIZE];
};

struct checksum_text {
	char text[2 * SHA512_DIGEST_SIZE + 1];
};

/* Both are false, and give none, for a digest of any other size. */
bool checksum_from_bytes(struct bytes bytes, struct checksum *checksum);
bool checksum_parse(const char *hex, struct checksum *checksum);

struct checksum_text checksum_format(const struct checksum *checksum);

static inline bool checksum_equal(const struct checksum *a, const struct checksum *b)
{
	return a->size == b->size && memcmp(a->data, b->data, a->size) == 0;
}

struct hasher {
	struct writer writer; /* never fails */
	uint8_t size;
	union {
		struct sha256_ctx sha256;
		struct sha512_ctx sha512;
	};
};

struct hasher hasher_of_size(unsigned digest_size);
void hasher_add(struct hasher *hasher, struct bytes bytes);

/* The hasher then starts afresh. */
struct checksum hasher_finish(struct hasher *hasher);

MUST_CHECK bool checksum_of_region(struct region region, unsigned digest_size,
				   struct checksum *checksum, struct error *err);
