/* A kernel's "Linux version ..." line, by which Volatility matches a table to a memory image. */
#pragma once

#include "inspector/debug_pair.h"
#include "inspector/file_index.h"

enum {
	BANNER_FORMAT = 2
};

/* NULL if neither file has it. They own it. */
const char *banner_of_pair(const struct debug_pair *pair);

/* Gives at most BANNER_MAX bytes, or none. It opens the executable if `file` lacks them. */
derive_function banner_derive;

/* Answers with the same bytes as text, from the address index alone; or else is ERR_NOT_FOUND. */
query_handler query_indexed_banner;

/* Appends base64 of the banner and its NUL, which is how Volatility names a kernel. */
void banner_encode(const char *banner, struct buffer *out);
