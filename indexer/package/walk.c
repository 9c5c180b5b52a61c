#include "indexer/package/walk.h"

#include <archive.h>
#include <archive_entry.h>
#include <inttypes.h>
#include <stddef.h>
#include <sys/param.h>

#include "base/source_path.h"
#include "base/text.h"
#include "indexer/member.h"
#include "indexer/package/payload.h"
#include "indexer/package/stripped_cpio.h"
#include "indexer/package/xz_reader.h"

enum {
	CHUNK_SIZE = 256 << 10,
	TAR_BLOCK_SIZE = 512,
};

struct walk {
	struct reader contents; /* of the current entry */
	struct payload payload;
	struct region_reader packed;
	struct reader *unpacked;
	uint64_t unpacked_size; /* 0 unless `unpacked` bypasses `packed` */
	uint64_t unpacked_so_far;
	struct peeking_reader peeked; /* over `unpacked` */
	struct reader metered;        /* over `peeked` */
	struct archive *archive;      /* NULL if `stripped` reads the payload */
	struct stripped_cpio stripped;
	struct walk_budget *budget;
	uint32_t position;
	uint64_t entry_end; /* of the current file's bytes, if it lies in a tar as it is; or 0 */
	bool has_holes;     /* the current entry */
	struct error error; /* ERR_NONE until the walk breaks */
	struct path name, link_target;
	uint8_t chunk[CHUNK_SIZE];
};

bool walk_budget_spend(struct walk_budget *budget, uint64_t size, struct error *err)
{
	budget->bytes += size;
	return budget->bytes <= budget->limits->package_size ||
	       fail(err, ERR_LIMIT, "unpacks to more than --max-package-size (%s)",
		    text_of_size(budget->limits->package_size).text);
}

static bool read_metered(struct reader *self, void *to, size_t capacity, size_t *got,
			 struct error *err)
{
	struct walk *walk = (void *)((char *)self - offsetof(struct walk, metered));

	if (!walk->peeked.reader.read(&walk->peeked.reader, to, capacity, got, err))
		return false;
	walk->unpacked_so_far += *got;
	return walk_budget_spend(walk->budget, *got, err);
}

/* umoci ends a layer with the last byte of its last file, which container runtimes accept. */
static size_t supply_missing_padding(struct walk *walk)
{
	uint64_t end = walk->entry_end;
	size_t size = end == walk->unpacked_so_far ? align_up(end, TAR_BLOCK_SIZE) - end : 0;

	walk->entry_end = 0;
	memset(walk->chunk, 0, size);
	return size;
}

static la_ssize_t supply_chunk(struct archive *archive, void *context, const void **chunk)
{
	struct walk *walk = context;
	struct reader *from = walk->payload.is_zip ? &walk->packed.reader : &walk->metered;
	size_t got;

	*chunk = walk->chunk;
	if (!from->read(from, walk->chunk, sizeof walk->chunk, &got, &walk->error))
		return -1;
	return (la_ssize_t)(got ? got : supply_missing_padding(walk));
}

static la_int64_t seek_in_zip(struct archive *archive, void *context, la_int64_t distance,
			      int whence)
{
	struct walk *walk = context;
	struct region whole = walk->payload.region;
	uint64_t from = whence == SEEK_SET   ? 0
			: whence == SEEK_END ? whole.size
					     : whole.size - walk->packed.rest.size;
	uint64_t to = MIN(from + (uint64_t)distance, whole.size);

	walk->packed.rest = (struct region){ whole.fd, whole.offset + to, whole.size - to };
	return (la_int64_t)to;
}

/* Our own reason, if we have one, says more than libarchive's. */
static bool fail_broken(struct walk *walk, struct error *err)
{
	if (walk->error.kind == ERR_NONE) {
		const char *reason = archive_error_string(walk->archive);

		error_set(&walk->error, ERR_BAD_INPUT, "bad archive: %s",
			  reason ? reason : "truncated");
	}
	return fail_with(err, &walk->error);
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
	struct reader *stripped = &walk->stripped.contents;

	if (!walk->archive)
		return stripped->read(stripped, to, capacity, got, &walk->error) ||
		       fail_broken(walk, err);

	la_ssize_t count = archive_read_data(walk->archive, to, capacity);
	*got = count < 0 ? 0 : (size_t)count;
	/* These bytes did not pass through read_metered(). */
	bool unseen = walk->has_holes || is_unpacked_by_libarchive(walk);
	if (count < 0 || (unseen && !walk_budget_spend(walk->budget, *got, &walk->error)))
		return fail_broken(walk, err);
	return true;
}

/* One by one: the "all" calls add filters that run other programs. */
static void choose_formats(struct walk *walk)
{
	struct archive *archive = walk->archive;

	if (walk->payload.is_zip) {
		/* Only its closing directory tells links from files, and shows it is whole. */
		archive_read_support_format_zip_seekable(archive);
		archive_read_set_seek_callback(archive, seek_in_zip);
		return;
	}
	archive_read_support_format_tar(archive);
	archive_read_support_format_cpio(archive);
	archive_read_support_format_zip_streamable(archive);
	if (walk->payload.compression != COMPRESSION_NONE)
		return;
	archive_read_support_filter_compress(archive);
	if (archive_liblzma_version())
		archive_read_support_filter_lzip(archive);
}

static bool open_archive(struct walk *walk, struct error *err)
{
	walk->archive = archive_read_new();
	if (!walk->archive)
		return fail_no_memory(err);
	choose_formats(walk);
	if (archive_read_open(walk->archive, walk, NULL, supply_chunk, NULL) == ARCHIVE_OK)
		return true;
	if (walk->payload.is_zip && walk->error.kind == ERR_NONE)
		return fail(err, ERR_BAD_INPUT, "truncated: the zip has no directory at its end");
	return fail_broken(walk, err);
}

static bool start_unpacking(struct walk *walk, unsigned threads, struct error *err)
{
	const struct payload *payload = &walk->payload;
	SCOPED(xz_blocks_fini) struct xz_blocks blocks = { 0 };

	walk->packed = region_reader_over(payload->region);
	if (payload->compression != COMPRESSION_XZ || threads == 1 ||
	    !xz_blocks_init(&blocks, payload->region, 0, UINT64_MAX))
		return decompressor_new(payload->compression, &walk->packed.reader, &walk->unpacked,
					err);
	walk->unpacked_size = blocks.end;
	return xz_reader_new(&blocks, threads, &walk->unpacked, err);
}

bool walk_new(struct region package, unsigned threads, struct walk_budget *budget,
	      struct walk **out, struct error *err)
{
	AUTO(walk_free) struct walk *walk = calloc(1, sizeof *walk);

	if (!walk)
		return fail_no_memory(err);
	walk->contents.read = read_contents;
	walk->metered.read = read_metered;
	walk->budget = budget;
	if (!payload_locate(package, &walk->payload, err) || !start_unpacking(walk, threads, err) ||
	    (!walk->payload.is_zip && !peeking_reader_init(&walk->peeked, walk->unpacked, err)))
		return false;
	if (walk->payload.wrapping == WRAPPING_RPM && stripped_cpio_has_magic(walk->peeked.head)
		    ? !stripped_cpio_init(&walk->stripped, package, &walk->metered, err)
		    : !open_archive(walk, err))
		return false;
	*out = TAKE(walk);
	return true;
}

void walk_free(struct walk *walk)
{
	if (!walk)
		return;
	archive_read_free(walk->archive);
	stripped_cpio_fini(&walk->stripped);
	reader_free(walk->unpacked);
	free(walk);
}

/* "./usr/bin/x", "usr/bin/x" and "/usr//bin/x" are one name. One that is too long is cut. */
static const char *normalise_name(const char *folder, const char *name, struct path *storage)
{
	char whole[sizeof storage->text - 1];

	if (!name)
		return NULL;
	TEXT_SET(whole, folder);
	text_copy(whole + strlen(whole), sizeof whole - strlen(whole), name, SIZE_MAX);
	return source_path_canonical(whole, storage) ? storage->text : "/";
}

/* A compressed stream's checksum comes after the archive's last entry. */
static bool read_to_end(struct walk *walk, struct error *err)
{
	return walk->payload.is_zip ||
	       reader_copy(&walk->metered, UINT64_MAX, NULL, &walk->error) ||
	       fail_broken(walk, err);
}

static struct walk_entry describe(struct walk *walk, struct archive_entry *header)
{
	const char *name = archive_entry_pathname(header);
	const char *link = archive_entry_hardlink(header);
	bool contiguous = !archive_entry_sparse_count(header);
	uint64_t size = (uint64_t)archive_entry_size(header);

	walk->has_holes = !contiguous;
	return (struct walk_entry){
		.name = normalise_name("", name ? name : "", &walk->name),
		.link_target = normalise_name("", link, &walk->link_target),
		.offset = contiguous && !is_unpacked_by_libarchive(walk)
				  ? archive_filter_bytes(walk->archive, 0)
				  : MEMBER_OFFSET_UNKNOWN,
		.size = size,
		.bytes_elsewhere = !size && (link || archive_entry_nlink(header) > 1),
		.mtime = archive_entry_mtime(header),
	};
}

/* This and the next read one entry of any type, and leave `entry` alone unless it is a file. */
static bool next_by_libarchive(struct walk *walk, struct walk_entry *entry, bool *ended)
{
	struct archive_entry *header;
	int status = archive_read_next_header(walk->archive, &header);

	*ended = status == ARCHIVE_EOF;
	/* A warning is for a name that is not in the locale's encoding. */
	if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
		return *ended;
	if (archive_entry_filetype(header) != AE_IFREG && !archive_entry_hardlink(header))
		return true;
	*entry = describe(walk, header);

	bool is_tar =
		(archive_format(walk->archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;
	walk->entry_end = is_tar && entry->offset != MEMBER_OFFSET_UNKNOWN
				  ? (uint64_t)entry->offset + entry->size
				  : 0;
	return true;
}

static bool next_stripped(struct walk *walk, struct walk_entry *entry, bool *ended)
{
	struct stripped_entry next;

	if (!stripped_cpio_next(&walk->stripped, &next, &walk->error))
		return false;
	*ended = !next.file;
	if (next.file && S_ISREG(next.file->mode))
		*entry = (struct walk_entry){
			.name = normalise_name(next.file->dir, next.file->base, &walk->name),
			.link_target = next.holder
					       ? normalise_name(next.holder->dir, next.holder->base,
								&walk->link_target)
					       : NULL,
			.offset = (int64_t)walk->stripped.offset,
			.size = walk->stripped.left,
			.bytes_elsewhere = next.holder != NULL,
			.mtime = next.file->mtime,
		};
	return true;
}

bool walk_next(struct walk *walk, struct walk_entry *entry, struct error *err)
{
	*entry = (struct walk_entry){ 0 };
	while (!entry->name) {
		bool ended;

		if (!(walk->archive ? next_by_libarchive : next_stripped)(walk, entry, &ended))
			return fail_broken(walk, err);
		if (ended)
			return read_to_end(walk, err);
		if (++walk->budget->entries > walk->budget->limits->members)
			return fail(err, ERR_LIMIT,
				    "has more entries than --max-members (%" PRIu64 ")",
				    walk->budget->limits->members);
		walk->position++;
	}
	entry->position = walk->position;
	entry->contents = &walk->contents;
	return true;
}

bool walk_is_broken(const struct walk *walk)
{
	return walk->error.kind != ERR_NONE;
}

double walk_progress(const struct walk *walk)
{
	if (walk->unpacked_size)
		return (double)walk->unpacked_so_far / (double)walk->unpacked_size;
	return 1 - (double)walk->packed.rest.size / (double)(walk->payload.region.size + 1);
}
