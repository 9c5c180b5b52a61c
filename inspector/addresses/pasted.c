#include "inspector/addresses/pasted.h"

static void append_code_point(struct buffer *out, uint32_t code)
{
	static const uint8_t leads[] = { 0, 0xc0, 0xe0, 0xf0 };
	unsigned tail = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
	uint8_t bytes[4];

	for (unsigned i = tail; i > 0; i--, code >>= 6)
		bytes[i] = 0x80 | (code & 0x3f);
	bytes[0] = (uint8_t)(leads[tail] | code);
	buffer_append(out, bytes, tail + 1);
}

static void decode_utf16(struct bytes text, bool big_endian, struct buffer *out)
{
	for (size_t at = 0; at + 2 <= text.size; at += 2) {
		uint32_t code = (uint32_t)load_uint(text.data + at, 2, big_endian);
		uint32_t next = at + 4 <= text.size
					? (uint32_t)load_uint(text.data + at + 2, 2, big_endian)
					: 0;

		if ((code & 0xfc00) == 0xd800 && (next & 0xfc00) == 0xdc00) {
			code = 0x10000 + ((code & 0x3ff) << 10 | (next & 0x3ff));
			at += 2;
		}
		if (code != 0xfeff)
			append_code_point(out, code);
	}
}

/* Without a mark, UTF-16 shows in the zero half of its first two ASCII characters. */
static bool is_utf16(struct bytes text, bool big_endian)
{
	if (text.size < 4)
		return false;

	uint64_t first = load_uint(text.data, 2, big_endian);
	uint64_t second = load_uint(text.data + 2, 2, big_endian);
	return first == 0xfeff || (first && first < 0x80 && second && second < 0x80);
}

void pasted_decode(struct bytes text, struct buffer *out)
{
	struct bytes mark = BYTES_LITERAL("\xef\xbb\xbf");

	if (is_utf16(text, false) || is_utf16(text, true))
		decode_utf16(text, is_utf16(text, true), out);
	else if (bytes_start_with(text, mark))
		buffer_append(out, text.data + mark.size, text.size - mark.size);
	else
		buffer_append(out, text.data, text.size);
}
