#include "indexer/listing.h"

#include "base/key_map.h"
#include "base/text.h"

#define STRINGS_OF(e)                                                                              \
	{ &(e)->fault, &(e)->name,    &(e)->version, &(e)->arch,   &(e)->path,                     \
	  &(e)->build, &(e)->release, &(e)->flavour, &(e)->source, &(e)->source_version }

bool listing_write(const struct listing_entry *entry, struct buffer *out, struct error *err)
{
	const char *const *strings[] = STRINGS_OF(entry);
	uint8_t size[8];

	for (size_t i = 0; i < COUNT_OF(strings); i++)
		buffer_append(out, *strings[i] ?: "", strlen(*strings[i] ?: "") + 1);
	buffer_append(out, &entry->facts, sizeof entry->facts);
	store_uint(size, sizeof size, false, entry->id_hashes.size);
	buffer_append(out, size, sizeof size);
	buffer_append(out, entry->id_hashes.data, entry->id_hashes.size);
	return buffer_check(out, err);
}

bool listing_read(struct cursor *entries, struct listing_entry *entry)
{
	const char **strings[] = STRINGS_OF(entry);

	if (!cursor_remaining(entries))
		return false;
	for (size_t i = 0; i < COUNT_OF(strings); i++)
		*strings[i] = cursor_string(entries);

	const uint8_t *facts = cursor_bytes(entries, sizeof entry->facts);
	entry->id_hashes.size = cursor_u64(entries);
	entry->id_hashes.data = cursor_bytes(entries, entry->id_hashes.size);
	if (entries->failed || !facts)
		return false;
	memcpy(&entry->facts, facts, sizeof entry->facts);

	uint8_t checksum_size = entry->facts.checksum.size;
	entries->failed =
		!*entry->fault &&
		(entry->facts.role >= PACKAGE_ROLE_COUNT || entry->facts.size > INT64_MAX / 2 ||
		 !listing_path_is_safe(entry->path) ||
		 (checksum_size != SHA256_DIGEST_SIZE && checksum_size != SHA512_DIGEST_SIZE));
	return !entries->failed;
}

int64_t listing_id_hash(const struct build_id *id)
{
	return (int64_t)hash_bytes(0, BYTES(id->data, id->size));
}

/* Every other character is escaped in the URL. Some servers take a backslash for a slash. */
bool listing_path_is_safe(const char *path)
{
	if (!*path || *path == '/' || strlen(path) >= 1024 || strchr(path, '\\') ||
	    strstr(path, "://"))
		return false;
	for (const char *at = path; *at; at++)
		if ((uint8_t)*at < ' ' || ((at == path || at[-1] == '/') &&
					   (text_equal(at, "..") || text_starts_with(at, "../") ||
					    text_starts_with(at, "..;"))))
			return false;
	return true;
}
