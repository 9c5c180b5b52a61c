/* Keeps subjects, with all that was computed from them, from one question to the next. */
#pragma once

#include "inspector/subject.h"

/* A zeroed struct is empty. */
struct subject_cache {
	struct buffer entries; /* the one used last comes last */
};

/* Names a file's bytes; the catalog chooses how. */
struct subject_token {
	uint8_t bytes[32];
};

void subject_cache_fini(struct subject_cache *cache);

/* The subject is good until the next subject_cache_trim(). NULL if there is none. */
struct subject *subject_cache_find(struct subject_cache *cache, const struct subject_token *token);

/* Holds the subject until it is trimmed away. */
MUST_CHECK bool subject_cache_add(struct subject_cache *cache, const struct subject_token *token,
				  struct subject *subject, struct error *err);

/* Lets go of those used least lately, down to a few dozen files and a few GiB of them. */
void subject_cache_trim(struct subject_cache *cache);
