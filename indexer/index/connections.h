/* An index's connections to SQLite: one writer, and a pool of readers. For this folder alone. */
#pragma once

#include <sqlite3.h>
#include <stdatomic.h>

#include "base/error.h"
#include "base/file.h"
#include "base/key_map.h"
#include "indexer/index/page_checksums.h"

enum {
	BUSY_TIMEOUT_MS = 5000
};

struct connection {
	sqlite3 *db;
	struct key_map statements; /* by the address of their text */
	unsigned generation;       /* of the index's file */
	bool has_stand_ins;        /* see schema.h */
	struct connection *next_idle;
};

/* An index's file, its write-ahead log and that log's index. Zeros stand for a missing one. */
struct index_files {
	ino_t inode, log_inode, log_index_inode;
	struct stamp stamp;
	uint64_t log_size;
};

struct index {
	struct path path;
	bool read_only;
	int lock_fd;                          /* holds PATH.lock while we are the writer */
	ino_t inode;                          /* of the file that the current generation opens */
	enum log_index_place log_index_place; /* either lock guards these two */
	atomic_bool damaged, is_suspect;
	atomic_bool displaced; /* its files are not those that the connections know */

	pthread_mutex_t writer_lock;
	struct connection *writer;
	struct index_files files; /* as the writer left them */
	_Atomic int64_t mtime_ns; /* a copy from those, for readers */

	pthread_mutex_t readers_lock; /* guards all below */
	struct connection *idle;
	unsigned idle_count, borrowed_count;
	unsigned generation;
};

struct index_files index_look_at_files(const struct index *index);
bool index_disk_has_room(const struct index *index);

static inline bool status_is_damage(int status)
{
	return status == SQLITE_CORRUPT || status == SQLITE_NOTADB;
}

/* NULL if it cannot be opened; `status` is SQLite's, as are `flags`. */
struct connection *index_connect(const struct index *index, int flags, int *status);
void connection_free(struct connection *connection);
DEFINE_AUTO_FREE(struct connection, connection_free)

/* Returns SQLite's status. The connection keeps the statement, by the address of `text`. */
int connection_prepare(struct connection *connection, const char *text, sqlite3_stmt **statement);

/* Returns SQLite's status. */
int connection_format(struct connection *connection, int *format);

/* Reads every page, and returns SQLite's status. If `is_thorough`, tables must fit their indexes.
 */
int connection_check(struct connection *connection, bool is_thorough);

/* NULL if none can be opened. */
struct connection *index_borrow_reader(struct index *index);
void index_return_reader(struct index *index, struct connection *connection);

/* Whether what a reader has read is of our file, and not of one that has been copied over it. */
bool index_trusts_reader(struct index *index, struct connection *reader);

/* The caller holds readers_lock, or is the only thread. Those in use are closed on their return. */
void index_retire_readers(struct index *index);

/* NULL, and unlocked, if there is none, or if the index has been displaced. */
struct connection *index_lock_writer(struct index *index);
void index_unlock_writer(struct index *index);
