#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

bool text_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), wanted = strlen(suffix);

	return length >= wanted && text_equal(text + length - wanted, suffix);
}

bool text_lists_word(const char *words, const char *word)
{
	size_t wanted = strlen(word);

	while (*words) {
		size_t length = strcspn(words, " ");

		if (length == wanted && memcmp(words, word, length) == 0)
			return true;
		words += length + (words[length] == ' ');
	}
	return false;
}

bool text_next_word(const char **rest, const char *separators, char *word, size_t capacity)
{
	const char *start = *rest + strspn(*rest, separators);
	size_t length = strcspn(start, separators);

	text_copy(word, capacity, start, length);
	*rest = start + length;
	return length;
}

const char *text_after_bom(const char *text)
{
	return text + (text_starts_with(text, "\xef\xbb\xbf") ? 3 : 0);
}

void text_copy(char *to, size_t capacity, const char *from, size_t length)
{
	length = strnlen(from, length < capacity ? length : capacity - 1);
	memcpy(to, from, length);
	to[length] = 0;
}

const char *text_base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

int text_hex_digit(char c)
{
	if (c >= '0' && c <= '9')
		return c - '0';
	c |= 0x20;
	return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

bool text_to_bytes(const char *text, void *to, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		int high = text_hex_digit(text[2 * i]);
		int low = high < 0 ? -1 : text_hex_digit(text[2 * i + 1]);

		if (low < 0)
			return false;
		((uint8_t *)to)[i] = (uint8_t)(high << 4 | low);
	}
	return true;
}

void text_from_bytes(struct bytes bytes, char *to)
{
	for (size_t i = 0; i < bytes.size; i++) {
		*to++ = (HEX_DIGITS)[bytes.data[i] >> 4];
		*to++ = (HEX_DIGITS)[bytes.data[i] & 15];
	}
	*to = 0;
}

/* Returns what follows the digits, or NULL if there are none or they overflow. */
static const char *parse_digits(const char *text, int radix, uint64_t *value)
{
	const char *at = text;

	*value = 0;
	for (int digit; (digit = text_hex_digit(*at)) >= 0 && digit < radix; at++)
		if (__builtin_mul_overflow(*value, radix, value) ||
		    __builtin_add_overflow(*value, digit, value))
			return NULL;
	return at == text ? NULL : at;
}

bool text_parse_decimal(const char *text, uint64_t *value)
{
	const char *end = parse_digits(text, 10, value);

	return end && !*end;
}

bool text_parse_address(const char *text, uint64_t *value)
{
	const char *end = parse_digits(strncasecmp(text, "0x", 2) ? text : text + 2, 16, value);

	return end && !*end;
}

bool text_parse_size(const char *text, uint64_t *value)
{
	static const char units[] = "KMGT";
	const char *end = parse_digits(text, 10, value);

	if (!end || !*end)
		return end != NULL;

	const char *unit = strchr(units, toupper((unsigned char)*end++));
	if (!unit || (*end && strcasecmp(end, "B") != 0 && strcasecmp(end, "iB") != 0))
		return false;
	return !__builtin_mul_overflow(*value, UINT64_C(1024) << 10 * (unit - units), value);
}

struct size_text text_of_size(uint64_t size)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
	struct size_text out;
	double scaled = (double)size;
	size_t unit = 0;

	for (; scaled >= 1024; unit++)
		scaled /= 1024;
	snprintf(out.text, sizeof out.text, "%.*f %s", unit && scaled < 10, scaled, units[unit]);
	return out;
}

/* The length of the UTF-8 sequence at `at`, or 0 if it is not a valid one (RFC 3629, 4). */
static size_t utf8_length(const uint8_t *at, size_t room)
{
	if (at[0] < 0x80)
		return 1;

	size_t length = at[0] >= 0xf0 ? 4 : at[0] >= 0xe0 ? 3 : 2;
	uint8_t low = at[0] == 0xe0 ? 0xa0 : at[0] == 0xf0 ? 0x90 : 0x80;
	uint8_t high = at[0] == 0xed ? 0x9f : at[0] == 0xf4 ? 0x8f : 0xbf;

	if (at[0] < 0xc2 || at[0] > 0xf4 || length > room || at[1] < low || at[1] > high)
		return 0;
	for (size_t i = 2; i < length; i++)
		if ((at[i] & 0xc0) != 0x80)
			return 0;
	return length;
}

void text_append_utf8(struct buffer *out, struct bytes text)
{
	size_t valid_from = 0;

	for (size_t at = 0; at < text.size;) {
		/* Nearly all is ASCII, which is passed eight bytes at a time. */
		while (text.size - at > 8 &&
		       !(load_uint(text.data + at, 8, false) & UINT64_C(0x8080808080808080)))
			at += 8;

		size_t length = utf8_length(text.data + at, text.size - at);

		if (length) {
			at += length;
			continue;
		}
		buffer_append(out, text.data + valid_from, at - valid_from);
		buffer_append_text(out, "\xef\xbf\xbd");
		valid_from = ++at;
	}
	buffer_append(out, text.data + valid_from, text.size - valid_from);
}

void text_append_printable(struct buffer *out, const char *text)
{
	const uint8_t *at = (const uint8_t *)text, *end = at + strlen(text);

	while (at < end) {
		size_t length = utf8_length(at, (size_t)(end - at));
		bool c1_control = length == 2 && at[0] == 0xc2 && at[1] < 0xa0;

		if (!length || c1_control || *at < 0x20 || *at == 0x7f) {
			buffer_printf(out, "\\x%02x", *at++);
		} else {
			buffer_append(out, at, length);
			at += length;
		}
	}
}
