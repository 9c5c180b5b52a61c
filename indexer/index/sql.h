/*
 * Statements, for this folder alone. Parameters follow the text, and columns are read in order.
 * Failure is sticky, so a query is checked once, at its end:
 *
 *	AUTO_SQL query = sql_read(index, "SELECT size FROM packages WHERE id = ?", SQL_INT(id));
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
	int column;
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

/* Text and blobs are borrowed until sql_fini(). NULL text is bound as NULL. */
struct sql_value {
	int type;       /* SQLite's; 0 ends a list */
	int64_t number; /* or a blob's size */
	const void *data;
};

/* clang-format off */
#define SQL_INT(value) { SQLITE_INTEGER, (int64_t)(value) }
#define SQL_TEXT(text) { SQLITE_TEXT, 0, text }
#define SQL_BLOB(data, size) { SQLITE_BLOB, (int64_t)(size), data }
#define SQL_ID(id) SQL_BLOB((id)->data, (id)->size)
#define SQL_ORIGIN(origin) SQL_TEXT((origin)->path.text), SQL_INT((origin)->stamp.size), SQL_INT((origin)->stamp.mtime_ns)
#define SQL_VALUES(...) ((const struct sql_value[]){ __VA_ARGS__ __VA_OPT__(,) { 0 } })
/* clang-format on */

/* Without a `transaction`, it borrows a reader. */
struct sql sql_start(struct index *index, struct transaction *transaction, const char *text,
		     const struct sql_value *values);
void sql_fini(struct sql *sql);

#define AUTO_SQL SCOPED(sql_fini) struct sql
#define sql_read(index, text, ...) sql_start(index, NULL, text, SQL_VALUES(__VA_ARGS__))

/* Runs a statement that gives no rows. */
MUST_CHECK bool sql_change(struct transaction *transaction, struct error *err, const char *text,
			   const struct sql_value *values);
#define sql_write(transaction, err, text, ...)                                                     \
	sql_change(transaction, err, text, SQL_VALUES(__VA_ARGS__))

/* The same, as a transaction of its own. */
MUST_CHECK bool sql_change_alone(struct index *index, struct error *err, const char *text,
				 const struct sql_value *values);
#define sql_write_alone(index, err, text, ...)                                                     \
	sql_change_alone(index, err, text, SQL_VALUES(__VA_ARGS__))

/* Whether there is another row. */
bool sql_next(struct sql *sql);

/* Text and blobs are good until the next row. NULL reads as 0 or as empty. */
int64_t sql_int(struct sql *sql);
const char *sql_text(struct sql *sql);
struct bytes sql_blob(struct sql *sql);

MUST_CHECK bool sql_check(struct sql *sql, struct error *err);

/* Sets *number, an integer of any type, to the first row's first column or to 0, and checks. */
#define sql_number(sql, number, err)                                                               \
	(*(number) = (__typeof__(*(number)))(sql_next(sql) ? sql_int(sql) : 0), sql_check(sql, err))
