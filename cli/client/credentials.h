/* The token and the other private headers that relinfo sends to its server. */
#pragma once

#include "base/buffer.h"

/*
 * Appends header lines: those of DEBUGINFOD_HEADERS_FILE, and a token, which replaces that file's.
 * It is `token`, that in the file `token_path`, or RELINFO_TOKEN; either argument may be NULL.
 * Errors never quote a token.
 */
MUST_CHECK bool credentials_read(const char *token, const char *token_path, struct buffer *lines,
				 struct error *err);
