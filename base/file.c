#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <linux/openat2.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>

#include "base/allocation.h"
#include "base/text.h"

bool path_format(struct path *path, struct error *err, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	size_t length = (size_t)vsnprintf(path->text, sizeof path->text, format, arguments);
	va_end(arguments);
	return length < sizeof path->text ||
	       fail(err, ERR_BAD_REQUEST, "path too long: %.200s...", path->text);
}

struct path path_parent(const char *path)
{
	struct path parent = { "." };
	const char *slash = strrchr(path, '/');

	if (slash)
		text_copy(parent.text, sizeof parent.text, path,
			  slash == path ? 1 : (size_t)(slash - path));
	return parent;
}

bool path_is_below(const char *path, const char *folder)
{
	return *folder && text_starts_with(path, folder) &&
	       (text_equal(folder, "/") || path[strlen(folder)] == '/');
}

double file_system_free_ratio(const char *path)
{
	struct statvfs disk;

	return statvfs(path, &disk) == 0 && disk.f_blocks
		       ? (double)disk.f_bavail / (double)disk.f_blocks
		       : 1;
}

struct walk_start {
	char *roots[2];
	int options;
	FTS *walk;
};

static void start_walk(void *context)
{
	struct walk_start *start = context;

	start->walk = fts_open(start->roots, start->options, NULL);
}

/* That of glibc 2.36 does not check that it got the memory for its root. */
FTS *file_walk(const char *root, int options)
{
	struct walk_start start = { { (char *)root }, options | FTS_NOCHDIR };

	if (!allocation_guard(start_walk, &start))
		errno = ENOMEM;
	return start.walk;
}

bool file_is_folder(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_is_same(const char *path, const char *other)
{
	struct stat first, second;

	return stat(path, &first) == 0 && stat(other, &second) == 0 &&
	       first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool file_make_dirs(const char *dir, struct error *err)
{
	struct path path;

	if (!path_format(&path, err, "%s/", dir))
		return false;
	for (char *slash = strchr(path.text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = 0;
		if (mkdir(path.text, 0777) != 0 && errno != EEXIST)
			return fail_errno(err, "cannot create folder %s", path.text);
		*slash = '/';
	}
	return true;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	remove(path);
	return 0;
}

void file_remove_tree(const char *dir)
{
	nftw(dir, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

bool file_open(const char *path, int *fd, struct stat *status, struct error *err)
{
	AUTO_CLOSE int opened = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	if (opened < 0 || fstat(opened, status) != 0)
		return fail_errno(err, "cannot open");
	if (!S_ISREG(status->st_mode))
		return fail(err, ERR_BAD_INPUT, "not a regular file");
	*fd = TAKE_FD(opened);
	return true;
}

bool file_open_cached(const char *path, int flags, int *fd, struct stat *status, struct error *err)
{
	struct open_how how = { .flags = (unsigned)flags | O_CLOEXEC, .resolve = RESOLVE_CACHED };
	AUTO_CLOSE int opened = (int)syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how);
	struct statx known;

	if (opened < 0 ||
	    statx(opened, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_BASIC_STATS, &known) != 0)
		return fail(err, ERR_WOULD_BLOCK, "the file must be looked up");
	*status = (struct stat){ .st_ino = known.stx_ino,
				 .st_size = (off_t)known.stx_size,
				 .st_atim = { known.stx_atime.tv_sec },
				 .st_mtim = { known.stx_mtime.tv_sec, known.stx_mtime.tv_nsec } };
	*fd = TAKE_FD(opened);
	return true;
}

bool file_read(const char *path, size_t limit, struct buffer *out, struct error *err)
{
	AUTO_CLOSE int fd = -1;
	struct stat status;

	if (!file_open(path, &fd, &status, err))
		return false;
	if ((uint64_t)status.st_size > limit)
		return fail(err, ERR_LIMIT, "larger than %s", text_of_size(limit).text);

	size_t size = (size_t)status.st_size;
	void *room = buffer_extend(out, size);
	return buffer_check(out, err) &&
	       region_read((struct region){ fd, 0, size }, 0, room, size, err);
}

bool file_compare(int fd, const char *path, bool *same, struct error *err)
{
	uint8_t ours[32 << 10], theirs[sizeof ours];
	struct stat status, existing_status;
	AUTO_CLOSE int existing = -1;

	if (!file_open(path, &existing, &existing_status, err))
		return false;

	uint64_t size = (uint64_t)existing_status.st_size;
	*same = fstat(fd, &status) == 0 && status.st_size == existing_status.st_size;
	for (uint64_t offset = 0; *same && offset < size; offset += sizeof ours) {
		size_t count = MIN(sizeof ours, size - offset);

		if (!region_read((struct region){ fd, 0, size }, offset, ours, count, err) ||
		    !region_read((struct region){ existing, 0, size }, offset, theirs, count, err))
			return false;
		*same = memcmp(ours, theirs, count) == 0;
	}
	return true;
}

#define HIDDEN_PREFIX ".relinfod-tmp-"

bool file_is_leftover(const char *name)
{
	uint64_t thread;

	return text_starts_with(name, HIDDEN_PREFIX) &&
	       text_parse_decimal(name + strlen(HIDDEN_PREFIX), &thread) &&
	       kill((pid_t)thread, 0) != 0 && errno == ESRCH;
}

/* Picks a free hidden name in `dir` that is this thread's own. */
static bool hidden_name(const char *dir, struct path *path, struct error *err)
{
	if (!path_format(path, err, "%s/" HIDDEN_PREFIX "%d", dir, gettid()))
		return false;
	unlink(path->text);
	return true;
}

static bool create_named(const char *path, int *fd, struct error *err)
{
	*fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	return *fd >= 0 || fail_errno(err, "cannot create a file in %s", path_parent(path).text);
}

bool file_create_unnamed(const char *dir, int *fd, struct error *err)
{
	struct path hidden;

	*fd = open(dir, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
	if (*fd < 0 && errno == ENOENT) {
		if (!file_make_dirs(dir, err))
			return false;
		*fd = open(dir, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
	}
	if (*fd >= 0)
		return true;

	/* NFS and some others have no O_TMPFILE. */
	if (!hidden_name(dir, &hidden, err) || !create_named(hidden.text, fd, err))
		return false;
	unlink(hidden.text);
	return true;
}

bool scratch_create(const struct scratch *scratch, int *fd, struct error *err)
{
	return scratch->create ? scratch->create(scratch->context, fd, err)
			       : file_create_unnamed(scratch->dir, fd, err);
}

static int link_unnamed(int fd, const char *path)
{
	char self[32];

	snprintf(self, sizeof self, "/proc/self/fd/%d", fd);
	return linkat(AT_FDCWD, self, AT_FDCWD, path, AT_SYMLINK_FOLLOW);
}

static bool copy_durably(int from, int to, struct error *err)
{
	struct stat status;

	if (fstat(from, &status) != 0)
		return fail_errno(err, "cannot read");

	struct region_reader in =
		region_reader_over((struct region){ from, 0, (uint64_t)status.st_size });
	struct fd_writer out = fd_writer_to(to);
	return reader_copy(&in.reader, UINT64_MAX, &out.writer, err) &&
	       (fsync(to) == 0 || fail_errno(err, "cannot write"));
}

bool file_publish(int fd, const char *path, enum file_naming naming, struct error *err)
{
	AUTO_CLOSE int copy = -1;
	struct path hidden;

	if (link_unnamed(fd, path) == 0)
		return true;

	/* link() cannot replace, nor name a file that was made without O_TMPFILE. */
	if (!hidden_name(path_parent(path).text, &hidden, err))
		return false;

	bool done = link_unnamed(fd, hidden.text) == 0 ||
		    (create_named(hidden.text, &copy, err) && copy_durably(fd, copy, err));
	if (done &&
	    (naming == FILE_REPLACE ? rename(hidden.text, path) : link(hidden.text, path)) != 0)
		done = errno == EEXIST ? fail(err, ERR_CONFLICT, "%s exists", path)
				       : fail_errno(err, "cannot create %s", path);
	unlink(hidden.text);
	return done;
}

bool mapping_init(struct mapping *mapping, int fd, uint64_t size, bool writable, struct error *err)
{
	*mapping = (struct mapping){ 0 };
	if (!size)
		return true;

	void *data = mmap(NULL, size, PROT_READ | (writable ? PROT_WRITE : 0), MAP_PRIVATE, fd, 0);
	if (data == MAP_FAILED)
		return fail_errno(err, "cannot map %s", text_of_size(size).text);
	*mapping = (struct mapping){ data, size };
	return true;
}

void mapping_fini(struct mapping *mapping)
{
	if (mapping->data)
		munmap(mapping->data, mapping->size);
	*mapping = (struct mapping){ 0 };
}
