/* The bearer tokens of --token-file. No message from here ever holds one. */
#pragma once

#include "base/error.h"

/* Each includes those before it. */
enum access {
	ACCESS_NONE,
	ACCESS_READ,
	ACCESS_WRITE,
};

struct tokens;

/* Reads lines of "read TOKEN" or "write TOKEN"; a word that starts with # starts a comment. */
MUST_CHECK bool tokens_new(const char *path, struct tokens **out, struct error *err);
void tokens_free(struct tokens *tokens);

/* What an Authorization header, which may be NULL, allows. The time taken reveals no token. */
enum access tokens_check(const struct tokens *tokens, const char *authorization);
