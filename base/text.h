/* Strings: matching, strict parsing of numbers, and making outside text safe to show. */
#pragma once

#include "base/buffer.h"

static inline bool text_equal(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

static inline bool text_starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix);

/* Whether `word` is one of the space-separated `words`. */
bool text_lists_word(const char *words, const char *word);

/*
 * Copies as much of the next word as fits, and moves *rest to the end of that word. False, with
 * `word` empty, if only separators are left.
 */
bool text_next_word(const char **rest, const char *separators, char *word, size_t capacity);

/* What follows the byte order mark that some editors put first. */
const char *text_after_bom(const char *text);

/* Copies at most `length` bytes of `from`, as many as fit, and terminates them. */
void text_copy(char *to, size_t capacity, const char *from, size_t length);

/* Copies as much of `from` as fits to `array`, which must not be a pointer. */
#define TEXT_SET(array, from) text_copy(array, sizeof(array), from, SIZE_MAX)

/* What follows the last slash. */
const char *text_base_name(const char *path);

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"

/* The value of a hexadecimal digit, or -1. */
int text_hex_digit(char c);

/* Reads `size` pairs of hexadecimal digits. False if `text` starts with fewer. */
bool text_to_bytes(const char *text, void *to, size_t size);

/* Writes two lower-case hexadecimal digits for each byte, and a NUL. */
void text_from_bytes(struct bytes bytes, char *to);

/* These take the whole string or nothing: no sign, space or overflow. */
MUST_CHECK bool text_parse_decimal(const char *text, uint64_t *value);
/* Hexadecimal, with or without 0x. */
MUST_CHECK bool text_parse_address(const char *text, uint64_t *value);
/* A number of bytes, with an optional K, M, G or T (powers of 1024). */
MUST_CHECK bool text_parse_size(const char *text, uint64_t *value);

struct size_text {
	char text[16];
};

/* Such as "1.5 GiB". */
struct size_text text_of_size(uint64_t size);

/* Appends `text` with U+FFFD in place of each byte that is not part of valid UTF-8. */
void text_append_utf8(struct buffer *out, struct bytes text);

/* Appends `text` with control characters and invalid UTF-8 as \xNN: safe for logs and terminals. */
void text_append_printable(struct buffer *out, const char *text);
