#include "indexer/index/remote_packages.h"

#include "indexer/index/remote_rows.h"
#include "indexer/scan_records.h"

static bool read_one(struct sql *query, struct remote_package *package, struct error *err)
{
	if (!sql_next(query))
		return sql_check(query, err) && fail(err, ERR_NOT_FOUND, "no repository lists it");
	row_read_remote(query, package);
	return true;
}

bool index_find_remote(struct index *index, int64_t id, struct remote_package *package,
		       struct error *err)
{
	AUTO_SQL query = sql_read(index, SELECT_REMOTE " WHERE r.id = ?", SQL_INT(id));

	return read_one(&query, package, err);
}

bool index_find_remote_origin(struct index *index, const struct origin *origin,
			      struct remote_package *package, struct error *err)
{
	AUTO_SQL query =
		sql_read(index, SELECT_REMOTE " WHERE r.path = ?", SQL_TEXT(origin->path.text));

	return read_one(&query, package, err);
}

bool index_is_kept(struct index *index, const char *path)
{
	AUTO_SQL query = sql_read(
		index,
		"SELECT 1 FROM remote_packages r WHERE kept = ? AND (listed OR " IS_READ("r") ")",
		SQL_TEXT(path));

	return sql_next(&query);
}

/* A repository may have put other bytes under a name, and both packages are served. */
bool index_choose_path(struct index *index, const struct remote_package *package, struct path *path,
		       struct error *err)
{
	AUTO_SQL query = sql_read(
		index,
		"WITH RECURSIVE tries (dots) AS (SELECT '/' UNION ALL SELECT dots || './' FROM tries"
		" WHERE EXISTS (SELECT 1 FROM remote_packages WHERE path = ?1 || dots || ?2 AND id != ?3))"
		" SELECT ?1 || max(dots) || ?2 FROM tries",
		SQL_TEXT(package->file.base.text), SQL_TEXT(package->file.path),
		SQL_INT(package->id));

	return sql_next(&query) ? path_format(path, err, "%s", sql_text(&query))
				: sql_check(&query, err) && fail(err, ERR_IO, "index: no answer");
}

bool index_record_chunks(struct index *index, int64_t id, const char *path, struct bytes digests,
			 struct error *err)
{
	SCOPED(transaction_fini) struct transaction transaction = { 0 };

	return transaction_init(&transaction, index, err) &&
	       sql_write(&transaction, err, "UPDATE remote_packages SET path = ? WHERE id = ?",
			 SQL_TEXT(path), SQL_INT(id)) &&
	       sql_write(&transaction, err, "REPLACE INTO chunk_digests VALUES (?, ?)", SQL_INT(id),
			 SQL_BLOB(digests.data, digests.size)) &&
	       transaction_commit(&transaction, err);
}

bool index_read_chunks(struct index *index, int64_t id, struct buffer *digests, struct error *err)
{
	AUTO_SQL query =
		sql_read(index, "SELECT digests FROM chunk_digests WHERE package = ?", SQL_INT(id));
	struct bytes found = sql_next(&query) ? sql_blob(&query) : NO_BYTES;

	buffer_append(digests, found.data, found.size);
	return sql_check(&query, err) && buffer_check(digests, err);
}

#define OF_SAME_BUILD "build = (SELECT build FROM remote_packages WHERE id = ?1)"

/* What the files say counts for more than what the index or the package's name did. */
static bool record_kernel(struct transaction *transaction, int64_t id, const struct identity *file,
			  struct error *err)
{
	return sql_write(transaction, err,
			 "UPDATE remote_packages SET release = ?2, arch = iif(?3 = '', arch, ?3),"
			 " release_stated = 2, kernel_id = iif(?4, ?5, kernel_id)"
			 " WHERE release != '' AND " OF_SAME_BUILD,
			 SQL_INT(id), SQL_TEXT(file->release), SQL_TEXT(file->arch.text),
			 SQL_INT(file->kind == KIND_KERNEL), SQL_ID(&file->build_id));
}

bool index_record_remote_ids(struct index *index, int64_t id, struct bytes records,
			     struct error *err)
{
	SCOPED(transaction_fini) struct transaction transaction = { 0 };
	struct cursor all = cursor_over("records", records, false);
	struct identity witness = { 0 };

	if (!transaction_init(&transaction, index, err))
		return false;
	for (struct scan_record found; scan_record_read(&all, &found);) {
		const struct identity *file = &found.elf.identity;

		if (found.type != RECORD_ELF && found.type != RECORD_RAW_KERNEL)
			continue;
		if (*file->release && (!*witness.release || file->kind == KIND_KERNEL))
			witness = *file;
		if (!sql_write(&transaction, err, "INSERT OR IGNORE INTO remote_ids VALUES (?, ?)",
			       SQL_INT(listing_id_hash(&file->build_id)), SQL_INT(id)))
			return false;
	}
	return (!*witness.release || record_kernel(&transaction, id, &witness, err)) &&
	       sql_write(&transaction, err, "UPDATE remote_packages SET has_ids = 1 WHERE id = ?",
			 SQL_INT(id)) &&
	       sql_write(&transaction, err,
			 "UPDATE remote_packages SET ids_pending = (" IDS_ARE_PENDING ")"
			 " WHERE ids_pending AND " OF_SAME_BUILD,
			 SQL_INT(id)) &&
	       transaction_commit(&transaction, err);
}

bool index_set_kept(struct index *index, int64_t id, const char *path, struct error *err)
{
	return sql_write_alone(index, err, "UPDATE remote_packages SET kept = ? WHERE id = ?",
			       SQL_TEXT(path), SQL_INT(id));
}

static int64_t count_wanted(struct transaction *transaction, int64_t but)
{
	AUTO_SQL query =
		sql_start(transaction->index, transaction,
			  "SELECT count(*) FROM remote_packages WHERE wanted_at > 0 AND id != ?",
			  SQL_VALUES(SQL_INT(but)));

	return sql_next(&query) ? sql_int(&query) : 0;
}

bool index_want(struct index *index, int64_t id, uint64_t limit, bool *is_new, struct error *err)
{
	SCOPED(transaction_fini) struct transaction transaction = { 0 };

	if (!transaction_init(&transaction, index, err))
		return false;
	if ((uint64_t)count_wanted(&transaction, id) >= limit)
		return fail(err, ERR_BUSY, "too many packages are waiting to be downloaded");
	if (!sql_write(&transaction, err,
		       "UPDATE remote_packages AS r SET wanted_at = unixepoch()"
		       " WHERE id = ? AND NOT wanted_at AND listed AND NOT " IS_READ("r"),
		       SQL_INT(id)))
		return false;
	*is_new = sqlite3_changes(transaction.connection->db);
	return transaction_commit(&transaction, err);
}

bool index_record_success(struct index *index, int64_t id, struct error *err)
{
	return sql_write_alone(
		index, err,
		"UPDATE remote_packages AS r SET failure = '', failures = 0, retry_at = 0,"
		" wanted_at = iif(" IS_READ("r") ", 0, wanted_at) WHERE id = ?",
		SQL_INT(id));
}

bool index_record_failure(struct index *index, int64_t id, struct fetch_failure failure,
			  struct error *err)
{
	return sql_write_alone(index, err,
			       "UPDATE remote_packages SET failure = ?, failures = failures + 1,"
			       " retry_at = unixepoch() + ?, wanted_at = iif(?, 0, wanted_at),"
			       " ids_pending = ids_pending AND NOT ? WHERE id = ?",
			       SQL_TEXT(failure.reason), SQL_INT(failure.delay),
			       SQL_INT(failure.ends_wish), SQL_INT(failure.ends_learning),
			       SQL_INT(id));
}
