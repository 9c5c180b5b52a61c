/*
 * Names a prepared file by what it was made from and how, never by where that was found. So copies
 * of a package share their entries, a rename loses none, and replicas agree on ETags.
 */
#pragma once

#include "indexer/member.h"
#include "relocator/view.h"

/* What is made of a member's bytes. */
struct variant {
	enum view view;
	const struct layout *layout; /* for the linked view; NULL for the default. Borrowed */
	const char *section;         /* only this section of the view, or NULL. Borrowed */
};

struct store_key {
	struct content content;
	uint8_t variant[16]; /* zeros for the original */
};

struct store_key_text {
	char text[72];
};

/* The simplest view that has the same bytes as `view`, for this file. */
enum view view_in_effect(enum view view, const struct identity *identity);

/* The view that clients are likely to ask for. */
static inline enum view view_likely(const struct identity *identity)
{
	return view_in_effect(identity->debug_grade ? VIEW_PORTABLE : VIEW_ORIGINAL, identity);
}

struct store_key store_key_of(struct content content, const struct variant *variant);

/* The key of something made from the file under `key`. `recipe` says how, with a version. */
struct store_key store_key_derive(struct store_key key, struct bytes recipe);

struct store_key_text store_key_format(const struct store_key *key);

/* Returns what follows the key in `text`, or NULL if that does not start with one. */
const char *store_key_parse(const char *text, struct store_key *key);
