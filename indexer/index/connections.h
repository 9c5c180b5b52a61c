/* An index's connections to SQLite: one writer, and a pool of readers. For this folder alone. */
#pragma once

#include <sqlite3.h>
#include <stdatomic.h>

#include "base/error.h"
#include "base/file.h"
#include "base/key_map.h"

struct connection {
	sqlite3 *db;
	struct key_map statements; /* by the address of their text */
	unsigned generation;       /* of the index's file */
	bool has_stand_ins;        /* see schema.h */
	struct connection *next_idle;
};

struct index {
	struct path path;
	bool read_only;
	int lock_fd; /* holds PATH.lock while we are the writer */
	ino_t inode; /* of the file that the current generation opens */
	atomic_bool damaged;

	pthread_mutex_t writer_lock;
	struct connection *writer;

	pthread_mutex_t readers_lock; /* guards all below */
	struct connection *idle;
	unsigned idle_count;
	unsigned generation;
};

/* NULL if it cannot be opened; `status` is SQLite's, as are `flags`. */
struct connection *index_connect(const struct index *index, int flags, int *status);
void connection_free(struct connection *connection);
DEFINE_AUTO_FREE(struct connection, connection_free)

/* Returns SQLite's status. The connection keeps the statement, by the address of `text`. */
int connection_prepare(struct connection *connection, const char *text, sqlite3_stmt **statement);

/* Returns SQLite's status. */
int connection_format(struct connection *connection, int *format);

/* NULL if none can be opened. */
struct connection *index_borrow_reader(struct index *index);
void index_return_reader(struct index *index, struct connection *connection);

/* The caller holds readers_lock, or is the only thread. Those in use are closed on their return. */
void index_retire_readers(struct index *index);

/* NULL, and unlocked, if there is none. */
struct connection *index_lock_writer(struct index *index);
void index_unlock_writer(struct index *index);
