#include "base/lz4_reader.h"

#include <archive.h>

/* libarchive reads both formats, as an archive whose one entry is the whole stream. */
struct lz4_reader {
	struct reader reader;
	struct reader *source;
	struct archive *archive;
	bool started;
	struct error error; /* of `source` */
	uint8_t chunk[128 << 10];
};

static la_ssize_t supply_chunk(struct archive *archive, void *context, const void **chunk)
{
	struct lz4_reader *lz4 = context;
	size_t got;

	*chunk = lz4->chunk;
	return lz4->source->read(lz4->source, lz4->chunk, sizeof lz4->chunk, &got, &lz4->error)
		       ? (la_ssize_t)got
		       : -1;
}

static bool start(struct lz4_reader *lz4)
{
	struct archive_entry *entry;

	/* Any other status means that libarchive would run a program. */
	lz4->started =
		archive_read_support_filter_lz4(lz4->archive) == ARCHIVE_OK &&
		archive_read_support_format_raw(lz4->archive) == ARCHIVE_OK &&
		archive_read_open(lz4->archive, lz4, NULL, supply_chunk, NULL) == ARCHIVE_OK &&
		archive_filter_code(lz4->archive, 0) == ARCHIVE_FILTER_LZ4 &&
		archive_read_next_header(lz4->archive, &entry) == ARCHIVE_OK;
	return lz4->started;
}

static bool read_lz4(struct reader *self, void *to, size_t capacity, size_t *got, struct error *err)
{
	struct lz4_reader *lz4 = (struct lz4_reader *)self;
	la_ssize_t count = lz4->error.kind == ERR_NONE && (lz4->started || start(lz4))
				   ? archive_read_data(lz4->archive, to, capacity)
				   : -1;

	*got = count < 0 ? 0 : (size_t)count;
	if (count < 0 && lz4->error.kind == ERR_NONE)
		error_set(&lz4->error, ERR_BAD_INPUT, "bad lz4 data: %s",
			  archive_error_string(lz4->archive) ?: "corrupt");
	return lz4->error.kind == ERR_NONE || fail_with(err, &lz4->error);
}

static void destroy(struct reader *self)
{
	archive_read_free(((struct lz4_reader *)self)->archive);
	free(self);
}

bool lz4_reader_new(struct reader *source, struct reader **out, struct error *err)
{
	AUTO_FREE struct lz4_reader *lz4 = calloc(1, sizeof *lz4);

	if (!lz4)
		return fail_no_memory(err);
	lz4->archive = archive_read_new();
	if (!lz4->archive)
		return fail_no_memory(err);
	lz4->reader = (struct reader){ read_lz4, destroy };
	lz4->source = source;
	*out = &TAKE(lz4)->reader;
	return true;
}
