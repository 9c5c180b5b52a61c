#include "indexer/index/declared_ids.h"

#include "indexer/index/rows.h"

/* The schema calls a waiting package an announcement. */
static bool forget(struct transaction *transaction, const char *path, struct error *err)
{
	SCOPED(sql_fini)
	struct sql statement = sql_write(transaction, "DELETE FROM announcements WHERE path = ?");

	sql_bind_text(&statement, path);
	return sql_run(&statement, err);
}

/* Sets *number to 0 if the package has been scanned already. */
static bool insert_package(struct transaction *transaction, const struct origin *package,
			   int64_t *number, struct error *err)
{
	SCOPED(sql_fini)
	struct sql insert = sql_write(
		transaction,
		"INSERT INTO announcements SELECT NULL, ?1, ?2, ?3 WHERE NOT EXISTS"
		" (SELECT 1 FROM packages WHERE path = ?1 AND size = ?2 AND mtime_ns = ?3) RETURNING id");

	sql_bind_origin(&insert, package);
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

bool index_declare_ids(struct index *index, const struct origin *package,
		       const struct build_id_array *ids, struct error *err)
{
	SCOPED(transaction_fini) struct transaction transaction = { 0 };
	int64_t number;

	if (!transaction_init(&transaction, index, err) ||
	    !forget(&transaction, package->path.text, err) ||
	    !insert_package(&transaction, package, &number, err))
		return false;
	ARRAY_FOREACH(id, ids)
		if (number && id->size && id->size <= BUILD_ID_MAX &&
		    !insert_id(&transaction, number, id, err))
			return false;
	return transaction_commit(&transaction, err);
}

bool index_find_declaring(struct index *index, const struct build_id *id, origin_filter *accepts,
			  struct origin *found, struct error *err)
{
	SCOPED(sql_fini)
	struct sql query = sql_read(
		index,
		"SELECT 0, size, mtime_ns, 0, 0, path FROM announced_ids JOIN announcements ON id = announcement"
		" WHERE build_id = ? ORDER BY mtime_ns DESC, path");

	sql_bind_blob(&query, BYTES(id->data, id->size));
	while (sql_next(&query)) {
		row_read_origin(&query, found);
		if (!accepts || accepts(found))
			return true;
	}
	return sql_check(&query, err) &&
	       fail(err, ERR_NOT_FOUND, "no waiting package declares this build id");
}

bool index_forget_declared_ids(struct index *index, struct error *err)
{
	SCOPED(transaction_fini) struct transaction transaction = { 0 };

	if (!transaction_init(&transaction, index, err))
		return false;

	SCOPED(sql_fini)
	struct sql statement = sql_write(&transaction, "DELETE FROM announcements");
	return sql_run(&statement, err) && transaction_commit(&transaction, err);
}
