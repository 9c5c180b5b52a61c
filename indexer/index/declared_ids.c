#include "indexer/index/declared_ids.h"

#include "base/text.h"
#include "indexer/index/sql.h"

static bool forget(struct transaction *transaction, const char *path, struct error *err)
{
	SCOPED(sql_fini)
	struct sql statement = sql_write(transaction, "DELETE FROM announcements WHERE path = ?");

	sql_bind_text(&statement, path);
	return sql_run(&statement, err);
}

/* Sets *number to 0 if the package has been scanned already. */
static bool insert_announcement(struct transaction *transaction, const char *path,
				struct stamp stamp, int64_t *number, struct error *err)
{
	SCOPED(sql_fini)
	struct sql insert = sql_write(
		transaction,
		"INSERT INTO announcements SELECT NULL, ?1, ?2, ?3 WHERE NOT EXISTS"
		" (SELECT 1 FROM packages WHERE path = ?1 AND size = ?2 AND mtime_ns = ?3) RETURNING id");

	sql_bind_file(&insert, path, stamp);
	*number = sql_next(&insert) ? sql_int(&insert) : 0;
	return sql_check(&insert, err);
}

static bool insert_id(struct transaction *transaction, int64_t number, const struct build_id *id,
		      struct error *err)
{
	SCOPED(sql_fini)
	struct sql insert =
		sql_write(transaction, "INSERT OR IGNORE INTO announced_ids VALUES (?, ?)");

	sql_bind_int(&insert, number);
	sql_bind_blob(&insert, BYTES(id->data, id->size));
	return sql_run(&insert, err);
}

bool index_announce(struct index *index, const char *path, struct stamp stamp,
		    const struct build_id *ids, size_t count, struct error *err)
{
	SCOPED(transaction_fini) struct transaction transaction = { 0 };
	int64_t number;

	if (!transaction_init(&transaction, index, err) || !forget(&transaction, path, err) ||
	    !insert_announcement(&transaction, path, stamp, &number, err))
		return false;
	for (size_t i = 0; number && i < count; i++)
		if (ids[i].size && ids[i].size <= BUILD_ID_MAX &&
		    !insert_id(&transaction, number, &ids[i], err))
			return false;
	return transaction_commit(&transaction, err);
}

/* Reads a row of path, size and mtime_ns, and tells whether the file is still like that. */
static bool read_if_current(struct sql *row, struct announcement *found)
{
	text_copy(found->path.text, sizeof found->path.text, sql_text(row), SIZE_MAX);
	found->stamp.size = (uint64_t)sql_int(row);
	found->stamp.mtime_ns = sql_int(row);
	return stamp_is_current(found->stamp, found->path.text);
}

bool index_find_announced(struct index *index, const struct build_id *id,
			  struct announcement *found, struct error *err)
{
	SCOPED(sql_fini)
	struct sql query = sql_read(
		index,
		"SELECT path, size, mtime_ns FROM announced_ids JOIN announcements ON id = announcement"
		" WHERE build_id = ? ORDER BY mtime_ns DESC, path");

	sql_bind_blob(&query, BYTES(id->data, id->size));
	while (sql_next(&query))
		if (read_if_current(&query, found))
			return true;
	return sql_check(&query, err) &&
	       fail(err, ERR_NOT_FOUND, "no waiting package lists this build id");
}

/* Appends the paths, each with its terminator. */
static bool list_stale(struct index *index, bool all, struct buffer *paths, struct error *err)
{
	SCOPED(sql_fini)
	struct sql query = sql_read(index, "SELECT path, size, mtime_ns FROM announcements");
	struct announcement row;

	while (sql_next(&query))
		if (!read_if_current(&query, &row) || all)
			buffer_append(paths, row.path.text, strlen(row.path.text) + 1);
	return sql_check(&query, err) && buffer_check(paths, err);
}

bool index_forget_announced(struct index *index, bool all, struct error *err)
{
	SCOPED(transaction_fini) struct transaction transaction = { 0 };
	AUTO_BUFFER struct buffer paths = { 0 };

	if (!list_stale(index, all, &paths, err))
		return false;
	if (!paths.size)
		return true;
	if (!transaction_init(&transaction, index, err))
		return false;
	for (size_t at = 0; at < paths.size; at += strlen(buffer_text(&paths) + at) + 1)
		if (!forget(&transaction, buffer_text(&paths) + at, err))
			return false;
	return transaction_commit(&transaction, err);
}
