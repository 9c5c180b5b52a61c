#include "indexer/store/entry.h"

#include <zstd.h>

#include "base/decompress.h"
#include "indexer/digest.h"

enum {
	/* The lowest level that takes a kernel's debug files to a quarter of their size. */
	ZSTD_LEVEL = 2,
	/* Each thread holds a few of these. zstd's larger default gains under 1% in size. */
	ZSTD_JOB_SIZE = 1 << 20,
	OUTPUT_SIZE = 256 << 10,
};

/* Little-endian, with no padding. */
struct trailer {
	uint64_t key_digest, key_size;
	uint8_t key_variant[16];
	uint64_t body_size, plain_size, checksum;
	char magic[7];
	uint8_t encoding;
};

static struct trailer trailer_of(const struct stored *stored, const struct store_key *key)
{
	struct trailer trailer = {
		.key_digest = htole64(key->content.digest),
		.key_size = htole64(key->content.size),
		.body_size = htole64(stored->body_size),
		.plain_size = htole64(stored->plain_size),
		/* Folded in, as nothing else would show damage to this size. */
		.checksum = htole64(stored->checksum ^ stored->plain_size),
		.magic = { 'r', 'e', 'l', 'i', 'n', 'f', '1' },
		.encoding = (uint8_t)stored->encoding,
	};

	memcpy(trailer.key_variant, key->variant, sizeof key->variant);
	return trailer;
}

void stored_fini(struct stored *stored)
{
	fd_close(&stored->fd);
}

bool stored_init(struct stored *stored, int fd, const struct store_key *key, struct error *err)
{
	struct trailer found;
	struct stat status;

	*stored = (struct stored){ .fd = fd };
	if (fstat(fd, &status) != 0)
		return fail_errno(err, "cannot read a stored file");

	struct region file = { fd, 0, (uint64_t)status.st_size };
	stored->body_size = file.size - sizeof found;
	if (!region_read(file, stored->body_size, &found, sizeof found, err))
		return false;
	stored->encoding = found.encoding ? ENCODING_PLAIN : ENCODING_ZSTD;
	stored->plain_size = found.encoding ? stored->body_size : le64toh(found.plain_size);
	stored->checksum = le64toh(found.checksum) ^ stored->plain_size;

	struct trailer expected = trailer_of(stored, key);
	return memcmp(&found, &expected, sizeof found) == 0 ||
	       fail(err, ERR_BAD_INPUT, "its trailer is damaged");
}

bool stored_verify(const struct stored *stored, struct error *err)
{
	struct region_reader body = region_reader_over(stored_body(stored));
	struct content content;

	return content_of_stream(&body.reader, &content, err) &&
	       (content.digest == stored->checksum ||
		fail(err, ERR_BAD_INPUT, "its checksum is wrong"));
}

bool stored_reader_init(struct stored_reader *reader, const struct stored *stored,
			struct error *err)
{
	*reader = (struct stored_reader){ .body = region_reader_over(stored_body(stored)) };
	return decompressor_new(stored->encoding == ENCODING_ZSTD ? COMPRESSION_ZSTD
								  : COMPRESSION_NONE,
				&reader->body.reader, &reader->plain, err);
}

void stored_reader_fini(struct stored_reader *reader)
{
	reader_free(TAKE(reader->plain));
}

struct entry_writer {
	struct writer body;
	const struct scratch *scratch;
	struct stored entry;
	ZSTD_CCtx *zstd;
	XXH3_state_t *hash;
	ZSTD_outBuffer output;
	uint8_t storage[OUTPUT_SIZE];
};

static bool emit(struct entry_writer *writer, struct bytes bytes, struct error *err)
{
	XXH3_64bits_update(writer->hash, bytes.data, bytes.size);
	writer->entry.body_size += bytes.size;
	return fd_write(writer->entry.fd, bytes, err);
}

static bool compress(struct entry_writer *writer, struct bytes bytes, ZSTD_EndDirective directive,
		     struct error *err)
{
	ZSTD_inBuffer in = { bytes.data, bytes.size, 0 };
	ZSTD_outBuffer *out = &writer->output;

	for (bool done = false; !done;) {
		size_t unflushed = ZSTD_compressStream2(writer->zstd, out, &in, directive);

		if (ZSTD_isError(unflushed))
			return fail(err, ERR_NO_MEMORY, "cannot compress: %s",
				    ZSTD_getErrorName(unflushed));
		done = directive == ZSTD_e_end ? !unflushed : in.pos == in.size;
		if (out->pos == out->size || (done && directive == ZSTD_e_end)) {
			if (!emit(writer, BYTES(out->dst, out->pos), err))
				return false;
			out->pos = 0;
		}
	}
	return true;
}

static bool write_body(struct writer *self, struct bytes bytes, struct error *err)
{
	struct entry_writer *writer = (struct entry_writer *)self;

	writer->entry.plain_size += bytes.size;
	return writer->entry.encoding == ENCODING_ZSTD
		       ? compress(writer, bytes, ZSTD_e_continue, err)
		       : emit(writer, bytes, err);
}

bool entry_writer_new(const struct scratch *scratch, struct entry_writer **out, struct error *err)
{
	AUTO(entry_writer_free) struct entry_writer *writer = calloc(1, sizeof *writer);

	if (!writer)
		return fail_no_memory(err);
	writer->body.write = write_body;
	writer->scratch = scratch;
	writer->entry = STORED_NONE;
	writer->zstd = ZSTD_createCCtx();
	writer->hash = XXH3_createState();
	if (!writer->zstd || !writer->hash)
		return fail_no_memory(err);
	ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, ZSTD_LEVEL);
	ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_jobSize, ZSTD_JOB_SIZE);
	/* So that a client would notice damage that came after we last checked. */
	ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_checksumFlag, 1);
	*out = TAKE(writer);
	return true;
}

void entry_writer_free(struct entry_writer *writer)
{
	if (!writer)
		return;
	stored_fini(&writer->entry);
	ZSTD_freeCCtx(writer->zstd);
	XXH3_freeState(writer->hash);
	free(writer);
}

bool entry_writer_begin(struct entry_writer *writer, enum encoding encoding, unsigned threads,
			struct writer **body, struct error *err)
{
	stored_fini(&writer->entry);
	writer->entry = (struct stored){ .fd = -1, .encoding = encoding };
	writer->output = (ZSTD_outBuffer){ writer->storage, sizeof writer->storage, 0 };
	XXH3_64bits_reset(writer->hash);
	ZSTD_CCtx_reset(writer->zstd, ZSTD_reset_session_only);
	ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_nbWorkers, threads > 1 ? (int)threads : 0);
	*body = &writer->body;
	return scratch_create(writer->scratch, &writer->entry.fd, err);
}

bool entry_writer_finish(struct entry_writer *writer, const struct store_key *key, int *fd,
			 struct error *err)
{
	if (writer->entry.encoding == ENCODING_ZSTD && !compress(writer, NO_BYTES, ZSTD_e_end, err))
		return false;
	writer->entry.checksum = XXH3_64bits_digest(writer->hash);

	struct trailer trailer = trailer_of(&writer->entry, key);
	if (!fd_write(writer->entry.fd, BYTES_OF(trailer), err))
		return false;
	*fd = TAKE_FD(writer->entry.fd);
	return true;
}

bool stored_from_bytes(struct stored *stored, struct bytes body, const struct store_key *key,
		       const struct scratch *scratch, struct error *err)
{
	AUTO(entry_writer_free) struct entry_writer *writer = NULL;
	struct writer *out;
	int fd;

	return entry_writer_new(scratch, &writer, err) &&
	       entry_writer_begin(writer, ENCODING_PLAIN, 1, &out, err) &&
	       writer_write(out, body, err) && entry_writer_finish(writer, key, &fd, err) &&
	       stored_init(stored, fd, key, err);
}
