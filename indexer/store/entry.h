/*
 * One file of the store, format 1: the body, plain or as one zstd frame, then a 64-byte trailer
 * with its key, its decoded size and a checksum. With the body first, it can be mapped or sent as
 * it is.
 */
#pragma once

#include "indexer/store/key.h"

enum encoding {
	ENCODING_ZSTD,
	ENCODING_PLAIN,
};

/* An open entry. */
struct stored {
	int fd; /* owned; -1 for none */
	enum encoding encoding;
	uint64_t body_size;
	uint64_t plain_size;
	uint64_t checksum; /* of the body */
};

#define STORED_NONE ((struct stored){ .fd = -1 })

void stored_fini(struct stored *stored);

/* Hands the entry on, as TAKE does a pointer. */
static inline struct stored stored_take(struct stored *stored)
{
	struct stored taken = *stored;

	*stored = STORED_NONE;
	return taken;
}

/* Takes over `fd` and reads its trailer; ERR_BAD_INPUT if that is damaged or is another key's. */
MUST_CHECK bool stored_init(struct stored *stored, int fd, const struct store_key *key,
			    struct error *err);

/* Reads the whole body and compares its checksum. */
MUST_CHECK bool stored_verify(const struct stored *stored, struct error *err);

static inline struct region stored_body(const struct stored *stored)
{
	return (struct region){ stored->fd, 0, stored->body_size };
}

/* Reads the decoded body. It borrows the entry's descriptor, and must not be moved. */
struct stored_reader {
	struct region_reader body;
	struct reader *plain;
};

MUST_CHECK bool stored_reader_init(struct stored_reader *reader, const struct stored *stored,
				   struct error *err);
void stored_reader_fini(struct stored_reader *reader);

/* Writes entries, one after another, as unnamed files from `scratch`, which it borrows. */
struct entry_writer;

MUST_CHECK bool entry_writer_new(const struct scratch *scratch, struct entry_writer **out,
				 struct error *err);
void entry_writer_free(struct entry_writer *writer);
DEFINE_AUTO_FREE(struct entry_writer, entry_writer_free)

/* Starts an entry, dropping any unfinished one. `body` then takes the decoded bytes. */
MUST_CHECK bool entry_writer_begin(struct entry_writer *writer, enum encoding encoding,
				   unsigned threads, struct writer **body, struct error *err);

/* The caller owns `fd`. */
MUST_CHECK bool entry_writer_finish(struct entry_writer *writer, const struct store_key *key,
				    int *fd, struct error *err);

/* Writes a plain entry in one go, and leaves it open. */
MUST_CHECK bool stored_from_bytes(struct stored *stored, struct bytes body,
				  const struct store_key *key, const struct scratch *scratch,
				  struct error *err);
