#include "indexer/store/key.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/checksum.h"
#include "base/text.h"

enum view view_in_effect(enum view view, const struct identity *identity)
{
	if (view == VIEW_LINKED && !identity->relocatable)
		view = VIEW_PORTABLE;
	return view == VIEW_PORTABLE && !identity->portable_differs ? VIEW_ORIGINAL : view;
}

/* Anyone can choose a layout, so this hash must withstand an attempt to collide with another's. */
struct store_key store_key_derive(struct store_key key, struct bytes recipe)
{
	struct hasher hasher = hasher_of_size(SHA256_DIGEST_SIZE);

	hasher_add(&hasher, BYTES_OF(key.variant));
	hasher_add(&hasher, recipe);
	memcpy(key.variant, hasher_finish(&hasher).data, sizeof key.variant);
	return key;
}

/* The end of the variant. Another key that has it by chance is only kept longer. */
static const uint8_t index_mark[] = { 0x1d, 0x1d, 0x1d, 0x1d };
#define MARK_OF(key) ((key)->variant + sizeof(key)->variant - sizeof index_mark)

struct store_key store_key_of_index(struct store_key key)
{
	memcpy(MARK_OF(&key), index_mark, sizeof index_mark);
	return key;
}

bool store_key_is_index(const struct store_key *key)
{
	return memcmp(MARK_OF(key), index_mark, sizeof index_mark) == 0;
}

uint64_t key_namespace_of(struct bytes name, int64_t number)
{
	struct store_key key = { 0 };

	store_uint(key.variant, 8, true, (uint64_t)number);
	return load_uint(store_key_derive(key, name).variant, 8, true);
}

struct store_key store_key_of(const struct member *member, const struct variant *variant)
{
	const struct layout *layout = variant->view == VIEW_LINKED ? variant->layout : NULL;
	struct store_key key = { .content = member->content };
	char text[64];

	store_uint(key.variant, 8, true, member->key_namespace);
	if (variant->view != VIEW_ORIGINAL) {
		int length = snprintf(text, sizeof text, "%s %d %" PRIx64, view_name(variant->view),
				      RELOCATOR_VERSION, layout ? layout->base : 0);

		key = store_key_derive(key, BYTES(text, (size_t)length));
	}
	if (layout && layout->sections.count)
		key = store_key_derive(key, array_bytes(&layout->sections));
	if (variant->section) {
		key = store_key_derive(key, BYTES_LITERAL("section"));
		key = store_key_derive(key, BYTES_OF_TEXT(variant->section));
	}
	return key;
}

struct store_key_text store_key_format(const struct store_key *key)
{
	struct store_key_text out;

	snprintf(out.text, sizeof out.text, "%016" PRIx64 "%016" PRIx64 "%016" PRIx64 "%016" PRIx64,
		 key->content.digest, key->content.size, load_uint(key->variant, 8, true),
		 load_uint(key->variant + 8, 8, true));
	return out;
}

const char *store_key_parse(const char *text, struct store_key *key)
{
	uint8_t bytes[16 + sizeof key->variant];

	if (strspn(text, DIGITS "abcdef") != 2 * sizeof bytes)
		return NULL;
	text_to_bytes(text, bytes, sizeof bytes);
	key->content = (struct content){ load_uint(bytes, 8, true), load_uint(bytes + 8, 8, true) };
	memcpy(key->variant, bytes + 16, sizeof key->variant);
	return text + 2 * sizeof bytes;
}
