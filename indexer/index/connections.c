#include "indexer/index/connections.h"

#include "base/text.h"
#include "indexer/index/schema.h"

enum {
	BUSY_TIMEOUT_MS = 5000,
	IDLE_READERS_MAX = 16,
};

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
					       flags | SQLITE_OPEN_NOMUTEX, NULL)
			     : SQLITE_NOMEM;
	if (*status != SQLITE_OK)
		return NULL;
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
		return connection;
	}
	connection = index_connect(index, SQLITE_OPEN_READONLY, &status);
	if (connection)
		connection->generation = index->generation;
	return connection;
}

void index_return_reader(struct index *index, struct connection *connection)
{
	LOCK_SCOPE(&index->readers_lock);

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

struct connection *index_lock_writer(struct index *index)
{
	pthread_mutex_lock(&index->writer_lock);

	struct connection *writer = index->writer;
	if (!writer)
		pthread_mutex_unlock(&index->writer_lock);
	return writer;
}

void index_unlock_writer(struct index *index)
{
	pthread_mutex_unlock(&index->writer_lock);
}
