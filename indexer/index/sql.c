#include "indexer/index/sql.h"

static struct sql start(struct index *index, struct connection *connection, bool borrowed,
			const char *text)
{
	struct sql sql = { .index = index, .connection = connection, .borrowed = borrowed };

	sql.status =
		connection ? connection_prepare(connection, text, &sql.statement) : SQLITE_CANTOPEN;
	return sql;
}

struct sql sql_read(struct index *index, const char *text)
{
	return start(index, index_borrow_reader(index), true, text);
}

struct sql sql_write(struct transaction *transaction, const char *text)
{
	return start(transaction->index, transaction->connection, false, text);
}

void sql_fini(struct sql *sql)
{
	if (sql->statement) {
		sqlite3_reset(sql->statement);
		sqlite3_clear_bindings(sql->statement);
	}
	if (sql->connection && sql->borrowed)
		index_return_reader(sql->index, sql->connection);
	*sql = (struct sql){ 0 };
}

void sql_bind_int(struct sql *sql, int64_t value)
{
	if (sql->status == SQLITE_OK)
		sql->status = sqlite3_bind_int64(sql->statement, ++sql->parameter, value);
}

void sql_bind_text(struct sql *sql, const char *text)
{
	if (sql->status == SQLITE_OK)
		sql->status = sqlite3_bind_text(sql->statement, ++sql->parameter, text, -1,
						SQLITE_STATIC);
}

void sql_bind_blob(struct sql *sql, struct bytes bytes)
{
	if (sql->status == SQLITE_OK)
		sql->status = sqlite3_bind_blob64(sql->statement, ++sql->parameter, bytes.data,
						  bytes.size, SQLITE_STATIC);
}

void sql_bind_origin(struct sql *sql, const struct origin *origin)
{
	sql_bind_text(sql, origin->path.text);
	sql_bind_int(sql, (int64_t)origin->stamp.size);
	sql_bind_int(sql, origin->stamp.mtime_ns);
}

bool sql_next(struct sql *sql)
{
	if (sql->status == SQLITE_OK || sql->status == SQLITE_ROW)
		sql->status = sqlite3_step(sql->statement);
	sql->column = 0;
	return sql->status == SQLITE_ROW;
}

int64_t sql_int(struct sql *sql)
{
	return sqlite3_column_int64(sql->statement, sql->column++);
}

const char *sql_text(struct sql *sql)
{
	const unsigned char *text = sqlite3_column_text(sql->statement, sql->column++);

	return text ? (const char *)text : "";
}

struct bytes sql_blob(struct sql *sql)
{
	const void *data = sqlite3_column_blob(sql->statement, sql->column);

	return BYTES(data, (size_t)sqlite3_column_bytes(sql->statement, sql->column++));
}

bool sql_check(struct sql *sql, struct error *err)
{
	int status = sql->status;

	if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE)
		return true;
	if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB) {
		sql->index->damaged = true;
		return fail(err, ERR_BUSY, "the index is damaged, and will be rebuilt");
	}
	return fail(err, status == SQLITE_BUSY ? ERR_BUSY : ERR_IO, "index: %s",
		    sql->connection ? sqlite3_errmsg(sql->connection->db) : sqlite3_errstr(status));
}

bool sql_run(struct sql *sql, struct error *err)
{
	sql_next(sql);
	return sql_check(sql, err);
}

static bool execute(struct transaction *transaction, const char *text, struct error *err)
{
	SCOPED(sql_fini) struct sql statement = sql_write(transaction, text);

	return sql_run(&statement, err);
}

bool transaction_init(struct transaction *transaction, struct index *index, struct error *err)
{
	*transaction = (struct transaction){ index, index_lock_writer(index) };
	if (!transaction->connection)
		return fail(err, ERR_IO, "the index is not open for writing");
	return execute(transaction, "BEGIN IMMEDIATE", err);
}

bool transaction_commit(struct transaction *transaction, struct error *err)
{
	return execute(transaction, "COMMIT", err);
}

void transaction_fini(struct transaction *transaction)
{
	if (!transaction->connection)
		return;
	if (!sqlite3_get_autocommit(transaction->connection->db))
		sqlite3_exec(transaction->connection->db, "ROLLBACK", NULL, NULL, NULL);
	index_unlock_writer(transaction->index);
	transaction->connection = NULL;
}
