/*
 * A layer under SQLite that keeps a checksum in each page of the index, since SQLite notices only
 * damage to its own structure. Reading a page that fails is SQLITE_CORRUPT. For this folder alone.
 *
 * The checksum is the CRC-32 of the rest of the page, started from the page's number. It is
 * big-endian, and lies in the bytes that the file's header reserves at the end of each page. A file
 * that reserves another number of them is passed through. So is the log, which has its own.
 */
#pragma once

#include <sqlite3.h>
#include <stdbool.h>

enum log_index_place {
	LOG_INDEX_IN_FILE,   /* PATH-shm */
	LOG_INDEX_IN_MEMORY, /* needs no disk, but locks other processes out */
};

/* The name of the VFS for sqlite3_open_v2(). */
const char *page_checksums_vfs(enum log_index_place place);

/* Has `db` make room for checksums, when it is created or next vacuumed. */
void page_checksums_request(sqlite3 *db);

/* Whether the file of `db`, which was opened with that VFS, has them. */
bool page_checksums_are_kept(sqlite3 *db);
