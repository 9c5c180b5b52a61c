/* After the file's own bytes, eight more say how many of them, from the start, have come. */
#include "service/remote/checked_download.h"

#include <dirent.h>
#include <fcntl.h>

#include <inttypes.h>
#include <sys/file.h>
#include <sys/param.h>
#include <time.h>

#define FOLDER "downloads"

enum {
	ABANDONED_SECONDS = 2 * 86400
};

static bool await_bytes(struct byte_supplier *self, struct bytes_wanted wanted, struct span *there,
			struct error *err)
{
	struct checked_download *download = (struct checked_download *)self;
	LOCK_SCOPE(&download->lock);

	while (!download->is_over && wanted.needed.end > download->end &&
	       wanted.needed.start < download->tail)
		pthread_cond_wait(&download->advanced, &download->lock);
	*there = wanted.needed.end <= download->end
			 ? (struct span){ 0, download->end }
			 : (struct span){ download->tail, download->file.size };
	*err = download->outcome;
	return err->kind == ERR_NONE;
}

static bool name_download(const struct remote *remote, const struct remote_file *file,
			  struct path *path, struct error *err)
{
	return path_format(path, err, "%s/" FOLDER "/%s-%" PRIu64, store_dir(remote->store),
			   checksum_format(&file->checksum).text, file->size);
}

bool checked_download_init(struct checked_download *download, struct remote *remote,
			   const struct remote_file *file, struct error *err)
{
	*download = (struct checked_download){
		{ await_bytes },
		remote,
		*file,
		.fd = -1,
		.whole = hasher_of_size(file->checksum.size),
		.chunk = hasher_of_size(SHA256_DIGEST_SIZE),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.advanced = PTHREAD_COND_INITIALIZER,
		.tail = file->size,
	};
	if (!name_download(remote, file, &download->path, err) ||
	    !file_make_dirs(path_parent(download->path.text).text, err))
		return false;
	download->fd = open(download->path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
	if (download->fd < 0)
		return fail_errno(err, "cannot create %s", download->path.text);
	return flock(download->fd, LOCK_EX | LOCK_NB) == 0 ||
	       fail(err, ERR_BUSY, "another server with the same store is downloading it");
}

void checked_download_fini(struct checked_download *download)
{
	/* A worker that has been sent the descriptor may hold it for a moment longer. */
	if (download->fd >= 0)
		flock(download->fd, LOCK_UN);
	fd_close(&download->fd);
	buffer_fini(&download->chunk_digests);
}

/* Hashes the bytes up to `end`, and only then lets others have them. */
static bool advance(struct checked_download *download, uint64_t end, struct error *err)
{
	uint8_t bytes[PACKAGE_CHUNK_SIZE];

	for (uint64_t at = download->end, size; at < end; at += size) {
		size = MIN(end - at, PACKAGE_CHUNK_SIZE - at % PACKAGE_CHUNK_SIZE);
		if (!region_read(checked_download_region(download), at, bytes, size, err))
			return false;
		hasher_add(&download->whole, BYTES(bytes, size));
		hasher_add(&download->chunk, BYTES(bytes, size));
		if ((at + size) % PACKAGE_CHUNK_SIZE == 0 || at + size == download->file.size)
			buffer_append(&download->chunk_digests,
				      hasher_finish(&download->chunk).data, SHA256_DIGEST_SIZE);
	}
	if (end <= download->end)
		return true;
	if (pwrite(download->fd, &end, sizeof end, (off_t)download->file.size) != sizeof end)
		return fail_errno(err, "cannot write %s", download->path.text);

	LOCK_SCOPE(&download->lock);
	download->end = end;
	pthread_cond_broadcast(&download->advanced);
	return buffer_check(&download->chunk_digests, err);
}

static bool on_progress(void *context, uint64_t end)
{
	struct checked_download *download = context;

	return advance(download, end, &download->local_fault) && !download->remote->stopping;
}

static bool on_tail_progress(void *context, uint64_t end)
{
	return !((struct checked_download *)context)->remote->stopping;
}

static bool get_range(struct checked_download *download, struct span range, unsigned *status,
		      struct error *err)
{
	const struct remote_file *file = &download->file;
	bool is_next = range.start == download->end;
	struct download_request request = {
		.offset = range.start,
		.size = range.end < file->size ? range.end - range.start : 0,
		.size_limit = file->size,
		.fd = download->fd,
		.go_on = is_next ? on_progress : on_tail_progress,
		.context = download,
		.writes_once = true,
	};
	struct download answer;
	bool done =
		remote_get(download->remote, file->base.text, file->path, request, &answer, err);

	*status = answer.status;
	if (download->local_fault.kind != ERR_NONE)
		return fail_with(err, &download->local_fault);
	if (done ? answer.end != range.end
		 : err->kind == ERR_LIMIT || answer.status == 416 ||
			    (answer.status < 300 && answer.total_size &&
			     answer.total_size != file->size))
		return fail(err, ERR_BAD_INPUT,
			    "its size is not the %" PRIu64 " bytes that the index says",
			    file->size);
	return (!is_next || advance(download, answer.end, done ? err : &download->local_fault)) &&
	       done;
}

/* The first request tells whether the server takes ranges. If not, the tail would cost all. */
static bool get_tail(struct checked_download *download, struct error *err)
{
	uint64_t size = download->file.size, tail = size - MIN(size, PACKAGE_CHUNK_SIZE);
	unsigned status;

	if (download->end + PACKAGE_CHUNK_SIZE >= tail)
		return true;
	if (!get_range(download, (struct span){ download->end, download->end + PACKAGE_CHUNK_SIZE },
		       &status, err))
		return false;
	if (status != 206)
		return true;
	if (!get_range(download, (struct span){ tail, size }, &status, err))
		return false;

	LOCK_SCOPE(&download->lock);
	download->tail = tail;
	pthread_cond_broadcast(&download->advanced);
	return true;
}

static bool get_all(struct checked_download *download, bool tail_first, struct error *err)
{
	const struct remote_file *file = &download->file;
	uint64_t earlier;
	unsigned status;

	if (pread(download->fd, &earlier, sizeof earlier, (off_t)file->size) != sizeof earlier)
		earlier = 0;
	if (!advance(download, MIN(earlier, file->size), err) ||
	    (tail_first && !get_tail(download, err)) ||
	    (download->end < download->tail &&
	     !get_range(download, (struct span){ download->end, download->tail }, &status, err)) ||
	    !advance(download, file->size, err))
		return false;

	struct checksum found = hasher_finish(&download->whole);
	if (checksum_equal(&found, &file->checksum))
		return true;
	unlink(download->path.text);
	/* What an earlier attempt left may be to blame, so the next one may well succeed. */
	return fail(err, earlier ? ERR_BUSY : ERR_BAD_INPUT,
		    "its SHA-%d is %s, not the %s that the index says", 8 * found.size,
		    checksum_format(&found).text, checksum_format(&file->checksum).text);
}

void checked_download_run(struct checked_download *download, bool tail_first)
{
	struct error err;

	if (get_all(download, tail_first, &err))
		err.kind = ERR_NONE;
	else if (!download->end || err.kind == ERR_BAD_INPUT || err.kind == ERR_DISK_FULL)
		unlink(download->path.text);

	LOCK_SCOPE(&download->lock);
	download->outcome = err;
	download->is_over = true;
	pthread_cond_broadcast(&download->advanced);
}

bool checked_download_result(struct checked_download *download, struct error *err)
{
	LOCK_SCOPE(&download->lock);

	while (!download->is_over)
		pthread_cond_wait(&download->advanced, &download->lock);
	*err = download->outcome;
	return err->kind == ERR_NONE;
}

uint64_t checked_download_progress(struct checked_download *download)
{
	LOCK_SCOPE(&download->lock);

	return download->end;
}

void checked_download_discard(const struct remote *remote, const struct remote_file *file)
{
	struct path path;
	struct error ignored;

	if (name_download(remote, file, &path, &ignored))
		unlink(path.text);
}

void checked_downloads_sweep(const struct remote *remote)
{
	struct path folder;
	struct error ignored;
	struct stat status;
	DIR *files = path_format(&folder, &ignored, "%s/" FOLDER, store_dir(remote->store))
			     ? opendir(folder.text)
			     : NULL;

	if (!files)
		return;

	int fd = dirfd(files);
	for (const struct dirent *file; fd >= 0 && (file = readdir(files));)
		if (fstatat(fd, file->d_name, &status, 0) == 0 &&
		    status.st_mtime < time(NULL) - ABANDONED_SECONDS)
			unlinkat(fd, file->d_name, 0);
	closedir(files);
}
