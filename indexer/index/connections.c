#include "indexer/index/connections.h"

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
	return TAKE(connection);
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
