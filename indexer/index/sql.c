#include "indexer/index/sql.h"

#define UNAVAILABLE "the index cannot be used just now"

static int bind_value(sqlite3_stmt *statement, int number, const struct sql_value *value)
{
	if (value->type == SQLITE_INTEGER)
		return sqlite3_bind_int64(statement, number, value->number);
	if (value->type == SQLITE_TEXT)
		return sqlite3_bind_text(statement, number, value->data, -1, SQLITE_STATIC);
	return sqlite3_bind_blob(statement, number, value->data, (int)value->number, SQLITE_STATIC);
}

struct sql sql_start(struct index *index, struct transaction *transaction, const char *text,
		     const struct sql_value *values)
{
	struct sql sql = { index,
			   transaction ? transaction->connection : index_borrow_reader(index),
			   .borrowed = !transaction };

	sql.status = sql.connection ? connection_prepare(sql.connection, text, &sql.statement)
				    : SQLITE_CANTOPEN;
	for (int i = 0; sql.status == SQLITE_OK && values[i].type; i++)
		sql.status = bind_value(sql.statement, i + 1, &values[i]);
	return sql;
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

/* SQLite gives a value that it has no memory for as if it were NULL. */
static void check_value(struct sql *sql, const void *value)
{
	if (!value && sql->connection && sqlite3_errcode(sql->connection->db) == SQLITE_NOMEM)
		sql->status = SQLITE_NOMEM;
}

const char *sql_text(struct sql *sql)
{
	const unsigned char *text = sqlite3_column_text(sql->statement, sql->column++);

	check_value(sql, text);
	return text ? (const char *)text : "";
}

struct bytes sql_blob(struct sql *sql)
{
	const void *data = sqlite3_column_blob(sql->statement, sql->column);

	check_value(sql, data);
	return BYTES(data, (size_t)sqlite3_column_bytes(sql->statement, sql->column++));
}

static enum error_kind kind_of_status(int status)
{
	switch (status) {
	case SQLITE_BUSY:
		return ERR_BUSY;
	case SQLITE_NOMEM:
		return ERR_NO_MEMORY;
	case SQLITE_FULL:
		return ERR_DISK_FULL;
	case SQLITE_CANTOPEN:
		return ERR_SHORTAGE;
	default:
		return ERR_IO;
	}
}

bool sql_check(struct sql *sql, struct error *err)
{
	int status = sql->status;

	if (sql->borrowed && !index_trusts_reader(sql->index, sql->connection))
		return fail(err, ERR_BUSY, UNAVAILABLE);
	if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE)
		return true;
	if (status_is_damage(status)) {
		sql->index->damaged = true;
		return fail(err, ERR_BUSY, "the index is damaged, and will be rebuilt");
	}
	return fail(err, kind_of_status(status), "index: %s",
		    sql->connection ? sqlite3_errmsg(sql->connection->db) : sqlite3_errstr(status));
}

bool sql_change(struct transaction *transaction, struct error *err, const char *text,
		const struct sql_value *values)
{
	AUTO_SQL statement = sql_start(transaction->index, transaction, text, values);

	sql_next(&statement);
	return sql_check(&statement, err);
}

bool sql_change_alone(struct index *index, struct error *err, const char *text,
		      const struct sql_value *values)
{
	SCOPED(transaction_fini) struct transaction transaction = { 0 };

	return transaction_init(&transaction, index, err) &&
	       sql_change(&transaction, err, text, values) && transaction_commit(&transaction, err);
}

bool transaction_init(struct transaction *transaction, struct index *index, struct error *err)
{
	*transaction = (struct transaction){ index, index_lock_writer(index) };
	if (!transaction->connection && index->displaced)
		return fail(err, ERR_BUSY, UNAVAILABLE);
	if (!transaction->connection)
		return fail(err, ERR_IO, "the index is not open for writing");
	return sql_write(transaction, err, "BEGIN IMMEDIATE");
}

bool transaction_commit(struct transaction *transaction, struct error *err)
{
	return sql_write(transaction, err, "COMMIT");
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
