/*
 * Sequential input and output. An implementation embeds struct reader or struct writer as its first
 * member. One thread at a time may use a stream.
 */
#pragma once

#include "base/buffer.h"

struct reader {
	/* Gives 1 to `capacity` bytes, or none at the end. */
	bool (*read)(struct reader *self, void *to, size_t capacity, size_t *got,
		     struct error *err);
	/* Releases what the reader holds, and the reader. NULL if it lives on a stack. */
	void (*destroy)(struct reader *self);
};

struct writer {
	bool (*write)(struct writer *self, struct bytes bytes, struct error *err);
};

void reader_free(struct reader *reader);
DEFINE_AUTO_FREE(struct reader, reader_free)

/* Reads until `to` is full or the input ends. */
MUST_CHECK bool reader_fill(struct reader *reader, void *to, size_t capacity, size_t *got,
			    struct error *err);

/* Passes the next `size` bytes, or all for UINT64_MAX, to `out`, or drops them if that is NULL. */
MUST_CHECK bool reader_copy(struct reader *reader, uint64_t size, struct writer *out,
			    struct error *err);

MUST_CHECK static inline bool writer_write(struct writer *out, struct bytes bytes,
					   struct error *err)
{
	return !bytes.size || out->write(out, bytes, err);
}

/* Part of an open file. The descriptor is borrowed, and its position is never used. */
struct region {
	int fd;
	uint64_t offset;
	uint64_t size;
};

/* Reads exactly `size` bytes at `offset` in the region; ERR_BAD_INPUT if it ends before them. */
MUST_CHECK bool region_read(struct region region, uint64_t offset, void *to, size_t size,
			    struct error *err);

/* A file that does not have all of its bytes yet. */
struct arriving_file {
	int fd;
	/* Returns once `needed` is there; `likely` bytes from its start will be read. Thread-safe.
	 */
	bool (*await)(struct arriving_file *self, struct region needed, uint64_t likely,
		      struct error *err);
};

/*
 * Has every read of a region of that file wait for its bytes, until this is called with NULL. It is
 * for a process that does one job at a time, before that starts any thread.
 */
void region_expect_arrival(struct arriving_file *file);

MUST_CHECK bool fd_write(int fd, struct bytes bytes, struct error *err);

struct region_reader {
	struct reader reader;
	struct region rest;
};

struct bytes_reader {
	struct reader reader;
	struct bytes rest;
};

struct fd_writer {
	struct writer writer;
	int fd; /* borrowed */
};

struct buffer_writer {
	struct writer writer;
	struct buffer *buffer; /* borrowed */
};

struct region_reader region_reader_over(struct region region);
struct bytes_reader bytes_reader_over(struct bytes bytes);
struct fd_writer fd_writer_to(int fd);
struct buffer_writer buffer_writer_to(struct buffer *buffer);

/* Shows the first bytes of `source`, and still reads from its start. It must not be moved. */
struct peeking_reader {
	struct reader reader;
	struct bytes head; /* as long as `storage`, unless the input is shorter */
	struct bytes_reader unread;
	struct reader *source; /* borrowed */
	uint8_t storage[8];
};

MUST_CHECK bool peeking_reader_init(struct peeking_reader *peeked, struct reader *source,
				    struct error *err);
