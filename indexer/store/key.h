/*
 * Names a prepared file by what it was made from and how, never by where that was found. So copies
 * of a package share their entries, a rename loses none, and replicas agree on ETags.
 *
 * That is for scanned files, whose namespace is 0. The hash of contents can be forged, so each
 * upload, each file from upstream and each reading of a repository's package has a namespace of its
 * own, whose keys are no other's.
 */
#pragma once

#include "base/key_map.h"
#include "indexer/origin.h"
#include "relocator/view.h"

/* What is made of a member's bytes. */
struct variant {
	enum view view;
	const struct layout *layout; /* for the linked view; NULL for the default. Borrowed */
	const char *section;         /* only this section of the view, or NULL. Borrowed */
};

struct store_key {
	struct content content;
	uint8_t variant[16]; /* for the original, only the namespace */
};

static inline bool store_key_equal(const struct store_key *a, const struct store_key *b)
{
	return memcmp(a, b, sizeof *a) == 0;
}

static inline uint64_t store_key_hash(const struct store_key *key)
{
	return hash_bytes(0, BYTES_OF(*key));
}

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

/* The namespace of the upload, or of the upstream file, that has this name and number. */
uint64_t key_namespace_of(struct bytes name, int64_t number);

/* For a scanned origin. An upload's time counts, as a name that was withdrawn may be used again. */
static inline uint64_t origin_key_namespace(const struct origin *origin)
{
	struct bytes name = BYTES_OF_TEXT(origin->path.text);

	return origin->kind != ORIGIN_LOCAL ? key_namespace_of(name, origin->stamp.mtime_ns) : 0;
}

struct store_key store_key_of(const struct member *member, const struct variant *variant);

/* The key of something made from the file under `key`. `recipe` says how, with a version. */
struct store_key store_key_derive(struct store_key key, struct bytes recipe);

/* Marks a derived key as that of an index, which the store evicts last. */
struct store_key store_key_of_index(struct store_key key);
bool store_key_is_index(const struct store_key *key);

struct store_key_text store_key_format(const struct store_key *key);

/* Returns what follows the key in `text`, or NULL if that does not start with one. */
const char *store_key_parse(const char *text, struct store_key *key);
