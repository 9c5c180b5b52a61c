#include "indexer/index/page_checksums.h"

#include <pthread.h>
#include <zlib.h>

#include "base/bytes.h"
#include "base/cleanup.h"

enum {
	PAGE_BYTES = 4096,
	CHECKSUM_BYTES = 4,
	CHECKED_BYTES = PAGE_BYTES - CHECKSUM_BYTES,
	/* Offsets in SQLite's header. */
	HEADER_PAGE_SIZE = 16,
	HEADER_RESERVED = 20,
};

/* Follows the underlying VFS's own file, whose methods then are the first member. */
struct checked_file {
	sqlite3_io_methods methods;
	const sqlite3_io_methods *base;
	bool has_checksums;
};

struct checked_vfs {
	sqlite3_vfs vfs;
	sqlite3_vfs *base;
};

static struct checked_file *checked_file_of(sqlite3_file *file)
{
	return (struct checked_file *)file->pMethods;
}

static bool header_has_checksums(const uint8_t *header)
{
	return load_uint(header + HEADER_PAGE_SIZE, 2, true) == PAGE_BYTES &&
	       header[HEADER_RESERVED] == CHECKSUM_BYTES;
}

static uint64_t checksum_of(const uint8_t *page, sqlite3_int64 offset)
{
	return crc32((uLong)(offset / PAGE_BYTES + 1), page, CHECKED_BYTES);
}

static int read_checked(sqlite3_file *file, void *data, int size, sqlite3_int64 offset)
{
	struct checked_file *checked = checked_file_of(file);
	int status = checked->base->xRead(file, data, size, offset);
	const uint8_t *page = data;

	if (status == SQLITE_OK && !offset && size > HEADER_RESERVED)
		checked->has_checksums |= header_has_checksums(page);
	/* SQLite would take what a truncated file lacks for zeros. */
	if ((status == SQLITE_OK || status == SQLITE_IOERR_SHORT_READ) && checked->has_checksums &&
	    size == PAGE_BYTES &&
	    load_uint(page + CHECKED_BYTES, CHECKSUM_BYTES, true) != checksum_of(page, offset))
		return SQLITE_CORRUPT;
	return status;
}

static int write_page(sqlite3_file *file, uint8_t *page, sqlite3_int64 offset)
{
	store_uint(page + CHECKED_BYTES, CHECKSUM_BYTES, true, checksum_of(page, offset));
	return checked_file_of(file)->base->xWrite(file, page, PAGE_BYTES, offset);
}

/* A new file that outgrows SQLite's cache gets other pages before the one with its header. */
static int add_checksums(sqlite3_file *file)
{
	const sqlite3_io_methods *base = checked_file_of(file)->base;
	uint8_t page[PAGE_BYTES];
	sqlite3_int64 size;
	int status = base->xFileSize(file, &size);

	for (sqlite3_int64 at = PAGE_BYTES; status == SQLITE_OK && at + PAGE_BYTES <= size;
	     at += PAGE_BYTES)
		if ((status = base->xRead(file, page, PAGE_BYTES, at)) == SQLITE_OK)
			status = write_page(file, page, at);
	return status;
}

static int write_checked(sqlite3_file *file, const void *data, int size, sqlite3_int64 offset)
{
	struct checked_file *checked = checked_file_of(file);
	uint8_t page[PAGE_BYTES];

	if (size == PAGE_BYTES && !offset && !checked->has_checksums &&
	    header_has_checksums(data)) {
		int status = add_checksums(file);

		if (status != SQLITE_OK)
			return status;
		checked->has_checksums = true;
	}
	if (size != PAGE_BYTES || !checked->has_checksums)
		return checked->base->xWrite(file, data, size, offset);
	memcpy(page, data, sizeof page);
	return write_page(file, page, offset);
}

static int open_checked(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
			int *opened_flags)
{
	sqlite3_vfs *base = ((struct checked_vfs *)vfs)->base;
	struct checked_file *checked = (struct checked_file *)((char *)file + base->szOsFile);
	int status = base->xOpen(base, name, file, flags, opened_flags);

	if (status != SQLITE_OK || !(flags & SQLITE_OPEN_MAIN_DB))
		return status;
	*checked = (struct checked_file){ *file->pMethods, file->pMethods };
	checked->methods.xRead = read_checked;
	checked->methods.xWrite = write_checked;
	file->pMethods = &checked->methods;
	return SQLITE_OK;
}

static const struct {
	const char *name, *base;
} vfs_names[] = {
	[LOG_INDEX_IN_FILE] = { "checked", "unix" },
	[LOG_INDEX_IN_MEMORY] = { "checked-excl", "unix-excl" },
};

const char *page_checksums_vfs(enum log_index_place place)
{
	/* SQLite's list of these is global. */
	static struct checked_vfs registered[COUNT_OF(vfs_names)];
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	struct checked_vfs *checked = &registered[place];
	LOCK_SCOPE(&lock);

	if (!checked->base && (checked->base = sqlite3_vfs_find(vfs_names[place].base))) {
		checked->vfs = *checked->base;
		checked->vfs.zName = vfs_names[place].name;
		checked->vfs.szOsFile += (int)sizeof(struct checked_file);
		checked->vfs.xOpen = open_checked;
		sqlite3_vfs_register(&checked->vfs, false);
	}
	return vfs_names[place].name;
}

void page_checksums_request(sqlite3 *db)
{
	sqlite3_file_control(db, "main", SQLITE_FCNTL_RESERVE_BYTES, &(int){ CHECKSUM_BYTES });
}

bool page_checksums_are_kept(sqlite3 *db)
{
	sqlite3_file *file = NULL;

	sqlite3_file_control(db, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
	return file && file->pMethods && checked_file_of(file)->has_checksums;
}
