#include "indexer/index/packages.h"

#include "indexer/index/rows.h"

bool index_find_current(struct index *index, const struct origin *package, int64_t recipe,
			int64_t *row, struct error *err)
{
	AUTO_SQL query = sql_read(
		index,
		"SELECT id FROM packages WHERE path = ? AND size = ? AND mtime_ns = ? AND loose = ?"
		" AND (recipe IS NULL OR recipe = ?)",
		SQL_ORIGIN(package), SQL_INT(package->loose), SQL_INT(recipe));

	return sql_number(&query, row, err);
}

bool index_serves(struct index *index, const struct origin *package)
{
	AUTO_SQL query = sql_read(
		index, "SELECT 1 FROM packages JOIN members ON package = id WHERE path = ? LIMIT 1",
		SQL_TEXT(package->path.text));

	return sql_next(&query);
}

bool index_list_build_ids(struct index *index, const char *path, struct build_id_array *ids,
			  struct error *err)
{
	AUTO_SQL query = sql_read(
		index,
		"SELECT build_id FROM packages JOIN elves ON package = id WHERE path = ? GROUP BY 1 ORDER BY min(number)",
		SQL_TEXT(path));
	struct build_id id;

	while (sql_next(&query))
		if (build_id_from_bytes(sql_blob(&query), &id))
			array_push(ids, id);
	return sql_check(&query, err) && array_check(ids, err);
}

/* A package as it was when it was found to be gone; a scan may record it anew meanwhile. */
struct gone {
	int64_t id, mtime_ns;
};
DEFINE_ARRAY(gone);

static bool list_gone(struct index *index, int64_t *after,
		      bool (*is_gone)(void *, const struct origin *), void *context,
		      struct gone_array *gone, struct error *err)
{
	AUTO_SQL query = sql_read(index,
				  "SELECT " ORIGIN_COLUMNS
				  " FROM packages p WHERE id > ? ORDER BY id LIMIT 512",
				  SQL_INT(*after));

	for (*after = 0; sql_next(&query);) {
		struct origin package;

		row_read_origin(&query, &package);
		if (is_gone(context, &package))
			array_push(gone, (struct gone){ package.row, package.stamp.mtime_ns });
		*after = package.row;
	}
	return sql_check(&query, err) && array_check(gone, err);
}

bool index_groom_step(struct index *index, int64_t *after,
		      bool (*is_gone)(void *context, const struct origin *package), void *context,
		      struct error *err)
{
	SCOPED(transaction_fini) struct transaction transaction = { 0 };
	AUTO_ARRAY struct gone_array gone = { 0 };

	if (!list_gone(index, after, is_gone, context, &gone, err))
		return false;
	if (!gone.count)
		return true;
	if (!transaction_init(&transaction, index, err))
		return false;
	ARRAY_FOREACH(each, &gone)
		if (!sql_write(&transaction, err,
			       "DELETE FROM packages WHERE id = ? AND mtime_ns = ?",
			       SQL_INT(each->id), SQL_INT(each->mtime_ns)))
			return false;
	return transaction_commit(&transaction, err);
}

bool index_totals(struct index *index, struct index_totals *totals, struct error *err)
{
	AUTO_SQL query = sql_read(
		index, "SELECT packages, loose_files, elves, problems"
		       " + (SELECT total(error != '') + total(left_out != '') FROM repositories)"
		       " + (SELECT count(*) FROM remote_packages WHERE failure != '') FROM totals");

	*totals = (struct index_totals){ 0 };
	if (sql_next(&query)) {
		totals->packages = (uint64_t)sql_int(&query);
		totals->loose_files = (uint64_t)sql_int(&query);
		totals->elves = (uint64_t)sql_int(&query);
		totals->problems = (uint64_t)sql_int(&query);
	}
	return sql_check(&query, err);
}

bool index_count_build_ids(struct index *index, uint64_t *count, struct error *err)
{
	AUTO_SQL query = sql_read(index, "SELECT count(DISTINCT build_id) FROM elves");

	return sql_number(&query, count, err);
}
