/* Pieces of a log's lines. */
#pragma once

#include <ctype.h>

#include "base/text.h"

struct span {
	const char *start;
	size_t length;
};

static inline struct span span_of(const char *text)
{
	return (struct span){ text, strlen(text) };
}

static inline bool span_equal(struct span a, struct span b)
{
	return a.length == b.length && (!a.length || memcmp(a.start, b.start, a.length) == 0);
}

static inline bool span_holds(struct span span, const char *text)
{
	return memmem(span.start, span.length, text, strlen(text));
}

static inline bool is_word_part(char c)
{
	return isalnum((uint8_t)c) || c == '_';
}
