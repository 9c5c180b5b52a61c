/*
 * Files. One that is made here starts unnamed and gets its name once whole, so no reader sees a
 * part of it. A crash leaves at most a hidden file, which file_is_leftover() recognises.
 */
#pragma once

#include <fts.h>
#include <limits.h>
#include <sys/stat.h>

#include "base/stream.h"

struct path {
	char text[PATH_MAX];
};

MUST_CHECK bool path_format(struct path *path, struct error *err, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* The folder that holds `path`. */
struct path path_parent(const char *path);

/* Whether `path` is inside `folder`, at any depth. Both are resolved; "" holds nothing. */
bool path_is_below(const char *path, const char *folder);

/* Tells whether a file has changed. No inode, so that replicas can share an index. */
struct stamp {
	uint64_t size;
	int64_t mtime_ns;
};

static inline struct stamp stamp_of(const struct stat *status)
{
	uint64_t mtime =
		(uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec;

	return (struct stamp){ (uint64_t)status->st_size, (int64_t)mtime };
}

/* Zeros if it cannot be told. */
static inline struct stamp stamp_of_fd(int fd)
{
	struct stat status;

	return fstat(fd, &status) == 0 ? stamp_of(&status) : (struct stamp){ 0 };
}

static inline bool stamp_equal(struct stamp a, struct stamp b)
{
	return a.size == b.size && a.mtime_ns == b.mtime_ns;
}

/* The share of the file system at `path` that is free; 1 if that cannot be told. */
double file_system_free_ratio(const char *path);

/* These follow links, and are false for what does not exist. */
bool file_is_folder(const char *path);
bool file_is_same(const char *path, const char *other);

/* As fts_open() of one root, with FTS_NOCHDIR added, which does not crash when memory is short. */
FTS *file_walk(const char *root, int options);
DEFINE_AUTO_FREE(FTS, fts_close)

/* Creates `dir` and the folders above it, as needed. */
MUST_CHECK bool file_make_dirs(const char *dir, struct error *err);

/* Removes `dir` and all in it, as far as it can, following no link. */
void file_remove_tree(const char *dir);

/* Opens a regular file for reading; a FIFO or device is refused without blocking. */
MUST_CHECK bool file_open(const char *path, int *fd, struct stat *status, struct error *err);

/*
 * Opens with `flags` only if the kernel can find the file in its caches, so it waits for no disk or
 * mount. Any failure is ERR_WOULD_BLOCK. Of `status`, only the inode, size and times are set.
 */
MUST_CHECK bool file_open_cached(const char *path, int flags, int *fd, struct stat *status,
				 struct error *err);

/* Appends a regular file of at most `limit` bytes to `out`. */
MUST_CHECK bool file_read(const char *path, size_t limit, struct buffer *out, struct error *err);

/* Sets *same to whether `fd` has the bytes of the file at `path`. */
MUST_CHECK bool file_compare(int fd, const char *path, bool *same, struct error *err);

/* Creates an unnamed file on the file system of `dir`, which is made if it is missing. */
MUST_CHECK bool file_create_unnamed(const char *dir, int *fd, struct error *err);

/* Where unnamed files come from: a folder; or, for a process that may open nothing, a function. */
struct scratch {
	const char *dir;
	bool (*create)(void *context, int *fd, struct error *err);
	void *context;
};

/* The caller owns `fd`, an empty file. */
MUST_CHECK bool scratch_create(const struct scratch *scratch, int *fd, struct error *err);

enum file_naming {
	FILE_REPLACE,
	FILE_KEEP_EXISTING, /* ERR_CONFLICT if the name is taken */
};

/* Atomically gives an unnamed file the name `path`, in a folder that exists. `fd` stays open. */
MUST_CHECK bool file_publish(int fd, const char *path, enum file_naming naming, struct error *err);

/* Whether `name` is that of a file left by a process that died while publishing. */
bool file_is_leftover(const char *name);

/* A private mapping, so writes never reach the file. A zeroed struct is unmapped. */
struct mapping {
	uint8_t *data;
	size_t size;
};

MUST_CHECK bool mapping_init(struct mapping *mapping, int fd, uint64_t size, bool writable,
			     struct error *err);
void mapping_fini(struct mapping *mapping);
