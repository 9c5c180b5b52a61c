#include "indexer/index/connections.h"

#include <sys/statvfs.h>

#include "base/log.h"
#include "base/text.h"
#include "indexer/index/schema.h"

enum {
	IDLE_READERS_MAX = 16,
	ROOM_BYTES = 1 << 20,
};

static struct stat status_of(const struct index *index, const char *suffix)
{
	struct error ignored;
	struct stat status;
	struct path path;

	return path_format(&path, &ignored, "%s%s", index->path.text, suffix) &&
			       stat(path.text, &status) == 0
		       ? status
		       : (struct stat){ 0 };
}

struct index_files index_look_at_files(const struct index *index)
{
	struct stat file = status_of(index, ""), log = status_of(index, "-wal");

	return (struct index_files){ file.st_ino, log.st_ino, status_of(index, "-shm").st_ino,
				     stamp_of(&file), (uint64_t)log.st_size };
}

bool index_disk_has_room(const struct index *index)
{
	struct statvfs disk;

	return statvfs(path_parent(index->path.text).text, &disk) != 0 || !disk.f_blocks ||
	       (uint64_t)disk.f_bavail * disk.f_frsize >= ROOM_BYTES;
}

void connection_free(struct connection *connection)
{
	if (!connection)
		return;
	for (sqlite3_stmt *statement;
	     connection->db && (statement = sqlite3_next_stmt(connection->db, NULL));)
		sqlite3_finalize(statement);
	key_map_fini(&connection->statements);
	sqlite3_close(connection->db);
	free(connection);
}

int connection_prepare(struct connection *connection, const char *text, sqlite3_stmt **statement)
{
	const uint64_t *known = key_map_find(&connection->statements, (uintptr_t)text);
	struct error ignored;

	*statement = known ? (sqlite3_stmt *)(uintptr_t)*known : NULL;
	int status = known ? SQLITE_OK
			   : sqlite3_prepare_v3(connection->db, text, -1, SQLITE_PREPARE_PERSISTENT,
						statement, NULL);
	if (known || status != SQLITE_OK ||
	    key_map_put(&connection->statements, (uintptr_t)text, (uintptr_t)*statement, &ignored))
		return status;
	sqlite3_finalize(TAKE(*statement));
	return SQLITE_NOMEM;
}

int connection_format(struct connection *connection, int *format)
{
	sqlite3_stmt *statement;
	int status = connection_prepare(connection, "PRAGMA user_version", &statement);

	if (status != SQLITE_OK)
		return status;
	*format = sqlite3_step(statement) == SQLITE_ROW ? sqlite3_column_int(statement, 0) : 0;
	return sqlite3_reset(statement);
}

int connection_check(struct connection *connection, bool is_thorough)
{
	sqlite3_stmt *statement;
	int status = connection_prepare(
		connection, is_thorough ? "PRAGMA integrity_check(1)" : "PRAGMA quick_check(1)",
		&statement);

	if (status != SQLITE_OK)
		return status;

	const char *verdict = sqlite3_step(statement) == SQLITE_ROW
				      ? (const char *)sqlite3_column_text(statement, 0)
				      : NULL;
	bool is_damaged = verdict && !text_equal(verdict, "ok");
	status = sqlite3_reset(statement);
	return is_damaged ? SQLITE_CORRUPT : status;
}

/* Versions are ordered as people order them: 6.1.0-9 comes before 6.1.0-10. */
static int compare_versions(void *unused, int left_size, const void *left, int right_size,
			    const void *right)
{
	char a[256], b[256];

	text_copy(a, sizeof a, left, (size_t)left_size);
	text_copy(b, sizeof b, right, (size_t)right_size);
	return strverscmp(a, b);
}

struct connection *index_connect(const struct index *index, int flags, int *status)
{
	AUTO(connection_free) struct connection *connection = calloc(1, sizeof *connection);

	*status = connection ? sqlite3_open_v2(index->path.text, &connection->db,
					       flags | SQLITE_OPEN_NOMUTEX,
					       page_checksums_vfs(index->log_index_place))
			     : SQLITE_NOMEM;
	if (*status != SQLITE_OK)
		return NULL;
	/* Another file must not be read with the log of ours. Nothing has been read so far. */
	if (!index->read_only && flags == SQLITE_OPEN_READONLY &&
	    (index->displaced || status_of(index, "").st_ino != index->inode)) {
		*status = SQLITE_CANTOPEN;
		return NULL;
	}
	sqlite3_busy_timeout(connection->db, BUSY_TIMEOUT_MS);
	/* 16 MiB holds the inner pages of the trees for a million files. */
	sqlite3_exec(connection->db, "PRAGMA cache_size = -16384", NULL, NULL, NULL);
	sqlite3_create_collation(connection->db, "version", SQLITE_UTF8, NULL, compare_versions);

	int format;
	connection->has_stand_ins = index->read_only &&
				    connection_format(connection, &format) == SQLITE_OK &&
				    format < INDEX_FORMAT;
	if (connection->has_stand_ins)
		*status = sqlite3_exec(connection->db, index_stand_ins, NULL, NULL, NULL);
	return *status == SQLITE_OK ? TAKE(connection) : NULL;
}

struct connection *index_borrow_reader(struct index *index)
{
	LOCK_SCOPE(&index->readers_lock);
	struct connection *connection = index->idle;
	int status;

	if (connection) {
		index->idle = connection->next_idle;
		index->idle_count--;
	} else if ((connection = index_connect(index, SQLITE_OPEN_READONLY, &status))) {
		connection->generation = index->generation;
	}
	index->borrowed_count += connection != NULL;
	return connection;
}

void index_return_reader(struct index *index, struct connection *connection)
{
	LOCK_SCOPE(&index->readers_lock);

	index->borrowed_count--;
	if (connection->generation != index->generation || index->idle_count >= IDLE_READERS_MAX) {
		connection_free(connection);
		return;
	}
	connection->next_idle = index->idle;
	index->idle = connection;
	index->idle_count++;
}

void index_retire_readers(struct index *index)
{
	while (index->idle) {
		struct connection *connection = index->idle;

		index->idle = connection->next_idle;
		connection_free(connection);
	}
	index->idle_count = 0;
	index->generation++;
}

/* Other programs may write to the log, as they do through SQLite. */
static void look_for_displacement(struct index *index)
{
	struct index_files now = index_look_at_files(index), *was = &index->files;
	const char *how = NULL;

	if (now.inode != was->inode)
		how = now.inode ? "has been replaced" : "has been deleted";
	else if (now.log_inode != was->log_inode || now.log_index_inode != was->log_index_inode)
		how = "has lost its -wal or -shm file";
	else if (!stamp_equal(now.stamp, was->stamp))
		how = "has been changed by another program";
	was->log_size = now.log_size;
	if (how && !atomic_exchange(&index->displaced, true))
		log_line(LOG_WARNING, "the index %s %s", index->path.text, how);
}

bool index_trusts_reader(struct index *index, struct connection *reader)
{
	int pages_read = 0, unused;

	if (reader)
		sqlite3_db_status(reader->db, SQLITE_DBSTATUS_CACHE_MISS, &pages_read, &unused,
				  true);
	if (pages_read && !index->read_only) {
		struct stat status = status_of(index, "");

		/* A writer that is at work has just looked. */
		if (stamp_of(&status).mtime_ns != index->mtime_ns &&
		    pthread_mutex_trylock(&index->writer_lock) == 0) {
			look_for_displacement(index);
			pthread_mutex_unlock(&index->writer_lock);
		}
	}
	return !index->displaced;
}

struct connection *index_lock_writer(struct index *index)
{
	pthread_mutex_lock(&index->writer_lock);
	if (index->writer)
		look_for_displacement(index);

	struct connection *writer = index->displaced ? NULL : index->writer;
	if (!writer)
		pthread_mutex_unlock(&index->writer_lock);
	return writer;
}

void index_unlock_writer(struct index *index)
{
	struct stat status = status_of(index, "");

	if (status.st_ino == index->files.inode)
		index->files.stamp = stamp_of(&status);
	index->mtime_ns = index->files.stamp.mtime_ns;
	pthread_mutex_unlock(&index->writer_lock);
}
