#include "base/checksum.h"

#include "base/text.h"

bool checksum_from_bytes(struct bytes bytes, struct checksum *checksum)
{
	*checksum = (struct checksum){ 0 };
	if (bytes.size != SHA256_DIGEST_SIZE && bytes.size != SHA512_DIGEST_SIZE)
		return false;
	checksum->size = (uint8_t)bytes.size;
	memcpy(checksum->data, bytes.data, bytes.size);
	return true;
}

bool checksum_parse(const char *hex, struct checksum *checksum)
{
	uint8_t data[SHA512_DIGEST_SIZE];
	size_t size = strlen(hex) / 2;
	bool is_hex = size <= sizeof data && text_to_bytes(hex, data, size) && !hex[2 * size];

	return checksum_from_bytes(BYTES(data, is_hex ? size : 0), checksum);
}

struct checksum_text checksum_format(const struct checksum *checksum)
{
	struct checksum_text hex = { "" };

	text_from_bytes(BYTES(checksum->data, checksum->size), hex.text);
	return hex;
}

static bool write_hasher(struct writer *self, struct bytes bytes, struct error *err)
{
	hasher_add((struct hasher *)self, bytes);
	return true;
}

struct hasher hasher_of_size(unsigned digest_size)
{
	struct hasher hasher = { { write_hasher }, (uint8_t)digest_size };

	if (digest_size == SHA512_DIGEST_SIZE)
		sha512_init(&hasher.sha512);
	else
		sha256_init(&hasher.sha256);
	return hasher;
}

void hasher_add(struct hasher *hasher, struct bytes bytes)
{
	if (hasher->size == SHA512_DIGEST_SIZE)
		sha512_update(&hasher->sha512, bytes.size, bytes.data);
	else
		sha256_update(&hasher->sha256, bytes.size, bytes.data);
}

struct checksum hasher_finish(struct hasher *hasher)
{
	struct checksum checksum = { hasher->size };

	if (hasher->size == SHA512_DIGEST_SIZE)
		sha512_digest(&hasher->sha512, checksum.size, checksum.data);
	else
		sha256_digest(&hasher->sha256, checksum.size, checksum.data);
	return checksum;
}

bool checksum_of_region(struct region region, unsigned digest_size, struct checksum *checksum,
			struct error *err)
{
	struct region_reader in = region_reader_over(region);
	struct hasher hasher = hasher_of_size(digest_size);

	if (!reader_copy(&in.reader, region.size, &hasher.writer, err))
		return false;
	*checksum = hasher_finish(&hasher);
	return true;
}
