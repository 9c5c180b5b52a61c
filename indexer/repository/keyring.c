#include "indexer/repository/keyring.h"

#include <nettle/base64.h>

#include "base/text.h"

#define BEGIN "-----BEGIN PGP PUBLIC KEY BLOCK-----"

/* Decodes the block whose first line has just been read. See RFC 9580, section 6.2. */
static bool add_block(struct buffer *keyring, const char **rest, struct error *err)
{
	struct base64_decode_ctx decoder;
	char line[1024];

	base64_decode_init(&decoder);
	while (text_next_word(rest, "\r\n", line, sizeof line)) {
		const char *text = line + strspn(line, " \t");
		uint8_t decoded[sizeof line];
		size_t size;

		if (*text == '-' && base64_decode_final(&decoder))
			return buffer_check(keyring, err);
		/* A header; the checksum; an empty line, as a deb822 field writes it. */
		if (strchr(text, ':') || (*text == '=' && strlen(text) > 4) || *text == '.')
			continue;
		if (!base64_decode_update(&decoder, &size, decoded, strlen(text), text))
			break;
		buffer_append(keyring, decoded, size);
	}
	return fail(err, ERR_BAD_INPUT, "its armor is damaged");
}

bool keyring_add(struct buffer *keyring, struct bytes file, struct error *err)
{
	/* The first byte of a packet has its top bit set, as has that of a byte order mark. */
	if (file.size && file.data[0] & 0x80 && file.data[0] != 0xef) {
		buffer_append(keyring, file.data, file.size);
		return buffer_check(keyring, err);
	}

	AUTO_FREE char *text = strndup((const char *)file.data, file.size);
	if (!text)
		return fail_no_memory(err);
	if (!strstr(text, BEGIN))
		return fail(err, ERR_BAD_INPUT,
			    "it holds no OpenPGP public key (gpg --export writes one)");
	for (const char *rest = text; (rest = strstr(rest, BEGIN));) {
		rest += strlen(BEGIN);
		if (!add_block(keyring, &rest, err))
			return false;
	}
	return true;
}
