/*
 * Downloads a file whose size and checksum are known. It gathers in the store's folder under that
 * checksum, so what has come outlasts a cut, and the server's death.
 */
#pragma once

#include "service/remote/remote.h"
#include "worker/pool/file_client.h"

struct checked_download {
	/* Lets a worker read the file while another thread downloads it. */
	struct byte_supplier supplier;
	struct remote *remote;
	struct remote_file file;
	int fd;
	struct buffer chunk_digests; /* whole once the download has succeeded */

	/* The rest is private. */
	struct path path;
	struct hasher whole, chunk;
	struct error local_fault;
	pthread_mutex_t lock; /* guards all below */
	pthread_cond_t advanced;
	uint64_t end, tail; /* the bytes before `end`, and those from `tail` on, are there */
	bool is_over;
	struct error outcome;
};

/* It must not be moved. Call checked_download_fini() whether or not this succeeds. */
MUST_CHECK bool checked_download_init(struct checked_download *download, struct remote *remote,
				      const struct remote_file *file, struct error *err);
void checked_download_fini(struct checked_download *download);

/*
 * Gets what is missing, and checks the whole. With `tail_first` the file's end comes early, as the
 * reader of an xz file starts there. Other bytes than those stated are ERR_BAD_INPUT.
 */
void checked_download_run(struct checked_download *download, bool tail_first);

/* Waits for checked_download_run() to end, and gives its result. */
MUST_CHECK bool checked_download_result(struct checked_download *download, struct error *err);

uint64_t checked_download_progress(struct checked_download *download);

/* Removes what has come of the file, once it has been put to use. A descriptor stays good. */
void checked_download_discard(const struct remote *remote, const struct remote_file *file);

/* Removes the files that nobody has come back for in two days. */
void checked_downloads_sweep(const struct remote *remote);

static inline struct region checked_download_region(const struct checked_download *download)
{
	return (struct region){ download->fd, 0, download->file.size };
}
