#include "indexer/package/stripped_cpio.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/text.h"

enum {
	ALIGNMENT = 4,
	MAGIC_SIZE = 6,
	NUMBER_SIZE = 8,
	ENTRY_HEADER_SIZE = 16,
	TRAILER_NAME_OFFSET = 110,
};

bool stripped_cpio_has_magic(struct bytes head)
{
	return bytes_start_with(head, BYTES_LITERAL("07070X"));
}

static bool read_contents(struct reader *self, void *to, size_t capacity, size_t *got,
			  struct error *err)
{
	struct stripped_cpio *cpio = (struct stripped_cpio *)self;

	*got = 0;
	if (!cpio->left)
		return true;
	if (!cpio->payload->read(cpio->payload, to, MIN(capacity, cpio->left), got, err))
		return false;
	cpio->offset += *got;
	cpio->left -= *got;
	return *got || fail(err, ERR_BAD_INPUT, "truncated cpio archive");
}

bool stripped_cpio_init(struct stripped_cpio *cpio, struct region package, struct reader *payload,
			struct error *err)
{
	*cpio = (struct stripped_cpio){ .contents.read = read_contents, .payload = payload };
	return rpm_header_init(&cpio->header, package, err) &&
	       rpm_list_files(&cpio->header, &cpio->files, err);
}

void stripped_cpio_fini(struct stripped_cpio *cpio)
{
	array_fini(&cpio->files);
	rpm_header_fini(&cpio->header);
}

static bool read_exactly(struct stripped_cpio *cpio, void *to, size_t size, struct error *err)
{
	size_t got;

	cpio->left = size;
	return reader_fill(&cpio->contents, to, size, &got, err);
}

/* The first ENTRY_HEADER_SIZE bytes have been read. */
static bool check_trailer(struct stripped_cpio *cpio, struct error *err)
{
	static const char name[] = "TRAILER!!!";
	char rest[TRAILER_NAME_OFFSET - ENTRY_HEADER_SIZE + sizeof name];

	return read_exactly(cpio, rest, sizeof rest, err) &&
	       (memcmp(rest + sizeof rest - sizeof name, name, sizeof name) == 0 ||
		fail(err, ERR_BAD_INPUT, "a stripped cpio archive holds an ordinary entry"));
}

bool stripped_cpio_next(struct stripped_cpio *cpio, struct stripped_entry *entry, struct error *err)
{
	char header[ENTRY_HEADER_SIZE], digits[NUMBER_SIZE + 1];
	uint64_t number;

	*entry = (struct stripped_entry){ 0 };
	if (!reader_copy(&cpio->contents, cpio->left, NULL, err) ||
	    !read_exactly(cpio, header, -cpio->offset % ALIGNMENT, err) ||
	    !read_exactly(cpio, header, sizeof header, err))
		return false;
	if (bytes_start_with(BYTES_OF(header), BYTES_LITERAL("070701")))
		return check_trailer(cpio, err);

	text_copy(digits, sizeof digits, header + MAGIC_SIZE, NUMBER_SIZE);
	if (!stripped_cpio_has_magic(BYTES_OF(header)) || !text_parse_address(digits, &number))
		return fail(err, ERR_BAD_INPUT, "bad cpio entry at offset 0x%" PRIx64,
			    cpio->offset - sizeof header);
	if (number >= cpio->files.count)
		return fail(err, ERR_BAD_INPUT,
			    "the payload has file number %" PRIu64 ", which the rpm header lacks",
			    number);

	entry->file = &cpio->files.items[number];
	if (entry->file->holder != number)
		entry->holder = &cpio->files.items[entry->file->holder];
	else if (S_ISREG(entry->file->mode) || S_ISLNK(entry->file->mode))
		cpio->left = entry->file->size;
	return true;
}
