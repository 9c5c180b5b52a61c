#include "base/stream.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>

void reader_free(struct reader *reader)
{
	if (reader && reader->destroy)
		reader->destroy(reader);
}

bool reader_fill(struct reader *reader, void *to, size_t capacity, size_t *got, struct error *err)
{
	size_t more = 1;

	for (*got = 0; *got < capacity && more; *got += more)
		if (!reader->read(reader, (uint8_t *)to + *got, capacity - *got, &more, err))
			return false;
	return true;
}

bool reader_copy(struct reader *reader, uint64_t size, struct writer *out, struct error *err)
{
	uint8_t chunk[64 << 10];
	size_t got;

	for (uint64_t left = size; left; left -= got) {
		if (!reader->read(reader, chunk, MIN(left, sizeof chunk), &got, err))
			return false;
		if (!got)
			return size == UINT64_MAX ||
			       fail(err, ERR_BAD_INPUT, "truncated: %" PRIu64 " bytes are missing",
				    left);
		if (out && !writer_write(out, BYTES(chunk, got), err))
			return false;
	}
	return true;
}

static struct arriving_file *arriving;

void region_expect_arrival(struct arriving_file *file)
{
	arriving = file;
}

static bool await_arrival(struct region region, uint64_t offset, size_t size, uint64_t likely,
			  struct error *err)
{
	return !arriving || arriving->fd != region.fd || !size ||
	       !range_fits(offset, size, region.size) ||
	       arriving->await(arriving, (struct region){ region.fd, region.offset + offset, size },
			       likely, err);
}

bool region_read(struct region region, uint64_t offset, void *to, size_t size, struct error *err)
{
	if (!await_arrival(region, offset, size, size, err))
		return false;
	for (size_t done = 0; done < size;) {
		ssize_t got = 0;

		if (range_fits(offset, size, region.size))
			got = TEMP_FAILURE_RETRY(pread(region.fd, (uint8_t *)to + done, size - done,
						       (off_t)(region.offset + offset + done)));
		if (got < 0)
			return fail_errno(err, "cannot read");
		if (!got)
			return fail(err, ERR_BAD_INPUT,
				    "truncated: cannot read %zu bytes at offset 0x%" PRIx64, size,
				    region.offset + offset);
		done += (size_t)got;
	}
	return true;
}

static bool read_region(struct reader *self, void *to, size_t capacity, size_t *got,
			struct error *err)
{
	struct region *rest = &((struct region_reader *)self)->rest;

	*got = MIN(capacity, rest->size);
	if (!await_arrival(*rest, 0, *got, rest->size, err) ||
	    !region_read(*rest, 0, to, *got, err))
		return false;
	rest->offset += *got;
	rest->size -= *got;
	return true;
}

struct region_reader region_reader_over(struct region region)
{
	return (struct region_reader){ .reader.read = read_region, .rest = region };
}

static bool read_bytes(struct reader *self, void *to, size_t capacity, size_t *got,
		       struct error *err)
{
	struct bytes *rest = &((struct bytes_reader *)self)->rest;

	*got = MIN(capacity, rest->size);
	if (*got) {
		memcpy(to, rest->data, *got);
		*rest = BYTES(rest->data + *got, rest->size - *got);
	}
	return true;
}

struct bytes_reader bytes_reader_over(struct bytes bytes)
{
	return (struct bytes_reader){ .reader.read = read_bytes, .rest = bytes };
}

bool fd_write(int fd, struct bytes bytes, struct error *err)
{
	for (size_t done = 0; done < bytes.size;) {
		ssize_t written =
			TEMP_FAILURE_RETRY(write(fd, bytes.data + done, bytes.size - done));

		/* A disk that fails or refuses says as little about the bytes as a full one. */
		if (written < 0 && (errno == EIO || errno == EFBIG || errno == EROFS))
			return fail(err, ERR_SHORTAGE, "cannot write: %s", strerrordesc_np(errno));
		if (written < 0)
			return fail_errno(err, "cannot write");
		done += (size_t)written;
	}
	return true;
}

static bool write_fd(struct writer *self, struct bytes bytes, struct error *err)
{
	return fd_write(((struct fd_writer *)self)->fd, bytes, err);
}

struct fd_writer fd_writer_to(int fd)
{
	return (struct fd_writer){ .writer.write = write_fd, .fd = fd };
}

static bool write_buffer(struct writer *self, struct bytes bytes, struct error *err)
{
	struct buffer *buffer = ((struct buffer_writer *)self)->buffer;

	buffer_append(buffer, bytes.data, bytes.size);
	return buffer_check(buffer, err);
}

struct buffer_writer buffer_writer_to(struct buffer *buffer)
{
	return (struct buffer_writer){ .writer.write = write_buffer, .buffer = buffer };
}

static bool read_peeked(struct reader *self, void *to, size_t capacity, size_t *got,
			struct error *err)
{
	struct peeking_reader *peeked = (struct peeking_reader *)self;
	struct reader *from = peeked->unread.rest.size ? &peeked->unread.reader : peeked->source;

	return from->read(from, to, capacity, got, err);
}

bool peeking_reader_init(struct peeking_reader *peeked, struct reader *source, struct error *err)
{
	size_t got;

	*peeked = (struct peeking_reader){ .reader.read = read_peeked, .source = source };
	if (!reader_fill(source, peeked->storage, sizeof peeked->storage, &got, err))
		return false;
	peeked->head = BYTES(peeked->storage, got);
	peeked->unread = bytes_reader_over(peeked->head);
	return true;
}
