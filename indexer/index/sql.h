/*
 * Statements, for this folder alone. Parameters are bound and columns are read in order. Failure is
 * sticky, so a query is checked once, at its end:
 *
 *	SCOPED(sql_fini) struct sql query =
 *		sql_read(index, "SELECT size FROM packages WHERE id = ?");
 *	sql_bind_int(&query, id);
 *	while (sql_next(&query))
 *		size = sql_int(&query);
 *	return sql_check(&query, err);
 *
 * The text must be a constant: prepared statements are cached by its address.
 */
#pragma once

#include "indexer/index/connections.h"
#include "indexer/origin.h"

struct sql {
	struct index *index;
	struct connection *connection;
	bool borrowed; /* the connection, from the index's readers */
	sqlite3_stmt *statement;
	int status;
	int parameter, column;
};

/* Holds the one writing connection. Without transaction_commit(), nothing changes. */
struct transaction {
	struct index *index;
	struct connection *connection;
};

MUST_CHECK bool transaction_init(struct transaction *transaction, struct index *index,
				 struct error *err);
MUST_CHECK bool transaction_commit(struct transaction *transaction, struct error *err);
void transaction_fini(struct transaction *transaction);

struct sql sql_read(struct index *index, const char *text);
struct sql sql_write(struct transaction *transaction, const char *text);
void sql_fini(struct sql *sql);

/* Text and blobs are borrowed until sql_fini(). NULL text is bound as NULL. */
void sql_bind_int(struct sql *sql, int64_t value);
void sql_bind_text(struct sql *sql, const char *text);
void sql_bind_blob(struct sql *sql, struct bytes bytes);

/* Binds three parameters: path, size and mtime_ns. */
void sql_bind_origin(struct sql *sql, const struct origin *origin);

/* Whether there is another row. */
bool sql_next(struct sql *sql);

/* Text and blobs are good until the next row. NULL reads as 0 or as empty. */
int64_t sql_int(struct sql *sql);
const char *sql_text(struct sql *sql);
struct bytes sql_blob(struct sql *sql);

MUST_CHECK bool sql_check(struct sql *sql, struct error *err);

/* Runs a statement that gives no rows, and checks it. */
MUST_CHECK bool sql_run(struct sql *sql, struct error *err);
