#include "indexer/index/declared_ids.h"

#include "indexer/index/rows.h"

/* The schema calls it an announcement. Sets *number to 0 if it has been scanned already. */
static bool insert_package(struct transaction *transaction, const struct origin *package,
			   int64_t *number, struct error *err)
{
	AUTO_SQL insert = sql_start(
		transaction->index, transaction,
		"INSERT INTO announcements SELECT NULL, ?1, ?2, ?3 WHERE NOT EXISTS"
		" (SELECT 1 FROM packages WHERE path = ?1 AND size = ?2 AND mtime_ns = ?3) RETURNING id",
		SQL_VALUES(SQL_ORIGIN(package)));

	return sql_number(&insert, number, err);
}

bool index_declare_ids(struct index *index, const struct origin *package,
		       const struct build_id_array *ids, struct error *err)
{
	SCOPED(transaction_fini) struct transaction transaction = { 0 };
	int64_t number;

	if (!transaction_init(&transaction, index, err) ||
	    !sql_write(&transaction, err, "DELETE FROM announcements WHERE path = ?",
		       SQL_TEXT(package->path.text)) ||
	    !insert_package(&transaction, package, &number, err))
		return false;
	ARRAY_FOREACH(id, ids)
		if (number && id->size && id->size <= BUILD_ID_MAX &&
		    !sql_write(&transaction, err,
			       "INSERT OR IGNORE INTO announced_ids VALUES (?, ?)", SQL_INT(number),
			       SQL_ID(id)))
			return false;
	return transaction_commit(&transaction, err);
}

bool index_find_declaring(struct index *index, const struct build_id *id, origin_filter *accepts,
			  struct origin *found, struct error *err)
{
	AUTO_SQL query = sql_read(
		index,
		"SELECT 0, size, mtime_ns, 0, 0, path FROM announced_ids JOIN announcements ON id = announcement"
		" WHERE build_id = ? ORDER BY mtime_ns DESC, path",
		SQL_ID(id));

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
	return sql_write_alone(index, err, "DELETE FROM announcements WHERE path != ''");
}
