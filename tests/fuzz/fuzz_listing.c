/* A repository's files: the first byte says which kind. What is listed must be readable again. */
#include "tests/fuzz/fuzz.h"

#include "indexer/package/rpm_signature.h"
#include "indexer/repository/apt.h"
#include "indexer/repository/keyring.h"
#include "indexer/repository/yum.h"

static void read_index(struct reader *in, bool is_rpm, const struct listing_choice *choice)
{
	AUTO_BUFFER struct buffer entries = { 0 };
	SCOPED(selection_fini)
	struct selection selection = { choice, .limits = &fuzz_workspace.limits, .out = &entries };
	struct error err;

	array_push(&selection.globs, "*");
	if (!(is_rpm ? yum_read_primary : apt_read_index)(in, &selection, &err))
		return;

	struct cursor c = cursor_over("entries", buffer_bytes(&entries), false);
	for (struct listing_entry entry; listing_read(&c, &entry);)
		continue;
	if (c.failed)
		abort();
}

static bool read_signature(struct bytes rpm, struct buffer *signature, struct error *err)
{
	struct region file = fuzz_file(rpm.data, rpm.size), covered;
	AUTO_CLOSE int fd = file.fd;

	return rpm_read_signature(file, signature, &covered, err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (!size)
		return 0;

	struct listing_choice choice = { "main contrib", "*", .sources = data[0] >> 3 & 1 };
	struct bytes text = BYTES(data + 1, size - 1);
	struct bytes_reader in = bytes_reader_over(text);
	AUTO_ARRAY struct index_file_array files = { 0 };
	AUTO_BUFFER struct buffer out = { 0 };
	struct release_facts facts = { 0 };
	struct error err;
	unsigned kind = data[0] & 7;

	if (kind < 2) {
		read_index(&in.reader, kind, &choice);
		return 0;
	}

	bool done = kind == 2   ? apt_read_release(text, &choice, &facts, &files, &err)
		    : kind == 3 ? yum_read_repomd(&in.reader, &files, &err)
		    : kind == 4 ? yum_read_mirrors(text, &out, &err)
		    : kind == 5 ? keyring_add(&out, text, &err)
				: read_signature(text, &out, &err);
	if (!done && !*err.message)
		abort();
	return 0;
}
