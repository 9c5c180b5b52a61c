/*
 * The server's side of the jobs that make store entries. A worker may have been subverted by its
 * input, so an entry is passed on only under a key that the job was asked for; in a scan, only
 * under the key that we work out ourselves for a member that the worker then records. All of these
 * block.
 */
#pragma once

#include "worker/jobs/file_jobs.h"
#include "worker/pool/pool.h"

/* Puts the bytes of a job's file there as the worker needs them. */
struct byte_supplier {
	/* Returns once they are there. `there` gets them, and perhaps more. */
	bool (*supply)(struct byte_supplier *self, struct bytes_wanted wanted, struct span *there,
		       struct error *err);
	void (*destroy)(struct byte_supplier *self); /* NULL if it is a part of something else */
};

static inline void byte_supplier_free(struct byte_supplier *supplier)
{
	supplier->destroy(supplier);
}
DEFINE_AUTO_FREE(struct byte_supplier, byte_supplier_free)

struct entry_sink {
	/* Whether to make an entry that nobody has asked for. */
	bool (*wants)(struct entry_sink *self, const struct store_key *key);
	/* It may take over the entry, and leave STORED_NONE. */
	void (*take)(struct entry_sink *self, const struct store_key *key, struct stored *entry);
	/* Told the share of a scan that is done. It may be NULL. */
	void (*progress)(struct entry_sink *self, double share);
	struct byte_supplier *supplier; /* NULL if the job's file is whole */
};

/* Leaves the sealed records (scan_records.h) in `records`, which is empty. `sink` may be NULL. */
MUST_CHECK bool file_client_scan(struct pool *pool, const struct scan_job *head, const char *path,
				 int fd, struct entry_sink *sink, struct spool *records,
				 struct error *err);

MUST_CHECK bool file_client_extract(struct pool *pool, const struct extract_job *head,
				    const struct extraction_array *neighbours, int fd,
				    struct entry_sink *sink, struct error *err);

MUST_CHECK bool file_client_convert(struct pool *pool, const struct convert_job *head,
				    struct bytes body, int fd, struct entry_sink *sink,
				    struct error *err);
