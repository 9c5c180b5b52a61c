/* Keeps files, with all that was computed from them, from one question to the next. */
#pragma once

#include "inspector/debug_file.h"

/* A zeroed struct is empty. */
struct debug_file_cache {
	ARRAY(struct cached_file) entries; /* the one used last comes last */
};

/* Names a file's bytes; the catalog chooses how. */
struct debug_file_token {
	uint8_t bytes[32];
};

void debug_file_cache_fini(struct debug_file_cache *cache);

/* The file is good until the next debug_file_cache_trim(). NULL if there is none. */
struct debug_file *debug_file_cache_find(struct debug_file_cache *cache,
					 const struct debug_file_token *token);

/* Holds the file until it is trimmed away. */
MUST_CHECK bool debug_file_cache_add(struct debug_file_cache *cache,
				     const struct debug_file_token *token, struct debug_file *file,
				     struct error *err);

/* Lets go of those used least lately, down to a few dozen files and a few GiB of them. */
void debug_file_cache_trim(struct debug_file_cache *cache);
