#include "indexer/package/walk.h"

#include <archive.h>
#include <archive_entry.h>
#include <inttypes.h>

#include "base/file.h"
#include "base/text.h"
#include "indexer/member.h"
#include "indexer/package/payload.h"

enum {
	CHUNK_SIZE = 256 << 10
};

struct walk {
	struct reader contents; /* of the current entry */
	struct payload payload;
	struct region_reader packed;
	struct reader *unpacked;
	struct archive *archive;
	struct walk_budget *budget;
	uint32_t position;
	bool has_holes;     /* the current entry */
	struct error error; /* ERR_NONE until the walk breaks */
	struct path name, link_target;
	uint8_t chunk[CHUNK_SIZE];
};

static bool spend_bytes(struct walk_budget *budget, uint64_t size, struct error *err)
{
	if (!range_fits(budget->bytes, size, budget->limits->package_size))
		return fail(err, ERR_LIMIT, "unpacks to more than --max-package-size (%s)",
			    text_of_size(budget->limits->package_size).text);
	budget->bytes += size;
	return true;
}

static la_ssize_t supply_chunk(struct archive *archive, void *context, const void **chunk)
{
	struct walk *walk = context;
	size_t got;

	*chunk = walk->chunk;
	if (!walk->unpacked->read(walk->unpacked, walk->chunk, sizeof walk->chunk, &got,
				  &walk->error) ||
	    !spend_bytes(walk->budget, got, &walk->error))
		return -1;
	return (la_ssize_t)got;
}

/* Our own reason, if we have one, says more than libarchive's. */
static bool fail_broken(struct walk *walk, struct error *err)
{
	const char *reason = archive_error_string(walk->archive);

	if (walk->error.kind == ERR_NONE)
		error_set(&walk->error, ERR_BAD_INPUT, "bad archive: %s",
			  reason ? reason : "truncated");
	*err = walk->error;
	return false;
}

static bool is_unpacked_by_libarchive(struct walk *walk)
{
	return archive_filter_count(walk->archive) > 1 ||
	       (archive_format(walk->archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_ZIP;
}

static bool read_contents(struct reader *self, void *to, size_t capacity, size_t *got,
			  struct error *err)
{
	struct walk *walk = (struct walk *)self;
	la_ssize_t count = archive_read_data(walk->archive, to, capacity);

	*got = count < 0 ? 0 : (size_t)count;
	/* These bytes did not pass through supply_chunk(). */
	bool unseen = walk->has_holes || is_unpacked_by_libarchive(walk);
	if (count < 0 || (unseen && !spend_bytes(walk->budget, *got, &walk->error)))
		return fail_broken(walk, err);
	return true;
}

bool walk_new(struct region package, unsigned threads, struct walk_budget *budget,
	      struct walk **out, struct error *err)
{
	AUTO(walk_free) struct walk *walk = calloc(1, sizeof *walk);

	if (!walk)
		return fail_no_memory(err);
	walk->contents.read = read_contents;
	walk->budget = budget;
	if (!payload_locate(package, &walk->payload, err))
		return false;
	walk->packed = region_reader_over(walk->payload.region);
	if (!decompressor_new(walk->payload.compression, &walk->packed.reader, threads,
			      &walk->unpacked, err))
		return false;

	walk->archive = archive_read_new();
	if (!walk->archive)
		return fail_no_memory(err);
	/* One by one: the "all" calls add filters that run other programs. */
	archive_read_support_format_tar(walk->archive);
	archive_read_support_format_cpio(walk->archive);
	archive_read_support_format_zip_streamable(walk->archive);
	if (archive_read_open(walk->archive, walk, NULL, supply_chunk, NULL) != ARCHIVE_OK)
		return fail_broken(walk, err);
	*out = TAKE(walk);
	return true;
}

void walk_free(struct walk *walk)
{
	if (!walk)
		return;
	archive_read_free(walk->archive);
	reader_free(walk->unpacked);
	free(walk);
}

/* "./usr/bin/x", "usr/bin/x" and "/usr/bin/x" are one name. */
static const char *normalise_name(const char *name, struct path *storage)
{
	if (!name)
		return NULL;
	while (name[0] == '/' || text_starts_with(name, "./"))
		name++;
	storage->text[0] = '/';
	text_copy(storage->text + 1, sizeof storage->text - 1, name, SIZE_MAX);
	return storage->text;
}

/* A compressed stream's checksum comes after the archive's last entry. */
static bool read_to_end(struct walk *walk, struct error *err)
{
	const void *chunk;
	la_ssize_t got;

	while ((got = supply_chunk(walk->archive, walk, &chunk)) > 0)
		continue;
	return got == 0 || fail_broken(walk, err);
}

static struct walk_entry describe(struct walk *walk, struct archive_entry *header)
{
	const char *name = archive_entry_pathname(header);
	bool contiguous = !archive_entry_sparse_count(header);

	walk->has_holes = !contiguous;
	return (struct walk_entry){
		.name = normalise_name(name ? name : "", &walk->name),
		.link_target = normalise_name(archive_entry_hardlink(header), &walk->link_target),
		.position = walk->position,
		.offset = contiguous && !is_unpacked_by_libarchive(walk)
				  ? archive_filter_bytes(walk->archive, 0)
				  : MEMBER_OFFSET_UNKNOWN,
		.size = (uint64_t)archive_entry_size(header),
		.size_known = archive_entry_size_is_set(header) || archive_entry_hardlink(header),
		.mtime = archive_entry_mtime(header),
		.contents = &walk->contents,
	};
}

bool walk_next(struct walk *walk, struct walk_entry *entry, struct error *err)
{
	*entry = (struct walk_entry){ 0 };
	while (!entry->name) {
		struct archive_entry *header;
		int status = archive_read_next_header(walk->archive, &header);

		if (status == ARCHIVE_EOF)
			return read_to_end(walk, err);
		/* A warning is for a name that is not in the locale's encoding. */
		if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
			return fail_broken(walk, err);
		if (++walk->budget->entries > walk->budget->limits->members)
			return fail(err, ERR_LIMIT,
				    "has more entries than --max-members (%" PRIu64 ")",
				    walk->budget->limits->members);
		walk->position++;
		if (archive_entry_filetype(header) == AE_IFREG || archive_entry_hardlink(header))
			*entry = describe(walk, header);
	}
	return true;
}

bool walk_is_broken(const struct walk *walk)
{
	return walk->error.kind != ERR_NONE;
}

double walk_progress(const struct walk *walk)
{
	return 1 - (double)walk->packed.rest.size / (double)(walk->payload.region.size + 1);
}
