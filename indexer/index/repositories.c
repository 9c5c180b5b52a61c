#include "indexer/index/repositories.h"

#include <inttypes.h>

#include "indexer/index/remote_rows.h"

bool index_add_repository(struct index *index, const char *name, const char *url, const char *suite,
			  int64_t *id, struct error *err)
{
	if (!sql_write_alone(
		    index, err,
		    "INSERT OR IGNORE INTO repositories (name, url, suite) VALUES (?, ?, ?)",
		    SQL_TEXT(name), SQL_TEXT(url), SQL_TEXT(suite)))
		return false;

	AUTO_SQL query =
		sql_read(index, "SELECT id FROM repositories WHERE name = ?", SQL_TEXT(name));
	return sql_number(&query, id, err);
}

/* What was learned of a package outlasts a mirror that lacks it for a while. */
static bool forget_dropped(struct transaction *transaction, struct error *err)
{
	if (!sql_write(transaction, err,
		       "DELETE FROM remote_packages WHERE dropped_at BETWEEN 1 AND unixepoch() - ?"
		       " AND NOT " IS_READ("remote_packages"),
		       SQL_INT(DROPPED_PACKAGE_SECONDS)))
		return false;
	return !sqlite3_changes(transaction->connection->db) ||
	       (sql_write(
			transaction, err,
			"DELETE FROM remote_ids WHERE package NOT IN (SELECT id FROM remote_packages)") &&
		sql_write(
			transaction, err,
			"DELETE FROM chunk_digests WHERE package NOT IN (SELECT id FROM remote_packages)"));
}

/* Works out all that follows from the offers. */
static bool reconcile(struct transaction *transaction, struct error *err)
{
	static const char *const steps[] = {
		"UPDATE remote_packages SET dropped_at = iif(dropped_at, 0, unixepoch())"
		" WHERE (dropped_at = 0) != (id IN (SELECT package FROM offers))",

		"UPDATE remote_packages AS r SET listed = NOT listed WHERE listed != (dropped_at = 0"
		" AND NOT (role = 2 AND EXISTS (SELECT 1 FROM remote_packages s"
		"  WHERE s.build = r.build AND s.role = 1 AND s.dropped_at = 0)))",

		"UPDATE remote_packages AS r SET release = s.release, arch = s.arch FROM remote_packages s"
		" WHERE r.release != '' AND s.build = r.build AND s.release_stated > r.release_stated",

		"UPDATE remote_packages SET ids_pending = (" IDS_ARE_PENDING
		") WHERE release != ''",

		"UPDATE remote_packages SET wanted_at = 0, failure = ''"
		" WHERE NOT listed AND (wanted_at > 0 OR failure != '')",
	};

	for (size_t i = 0; i < COUNT_OF(steps); i++)
		if (!sql_write(transaction, err, steps[i]))
			return false;
	return forget_dropped(transaction, err);
}

static bool has_listings(struct index *index)
{
	AUTO_SQL query = sql_read(
		index, "SELECT 1 FROM repositories UNION ALL SELECT 1 FROM remote_packages r"
		       " WHERE dropped_at = 0 OR NOT " IS_READ("r") " LIMIT 1");
	struct error ignored;

	return sql_next(&query) || !sql_check(&query, &ignored);
}

bool index_drop_other_repositories(struct index *index, const int64_t *ids, size_t count,
				   struct error *err)
{
	SCOPED(transaction_fini) struct transaction transaction = { 0 };
	AUTO_BUFFER struct buffer list = { 0 };

	if (!count && !has_listings(index))
		return true;
	buffer_append_text(&list, "[0");
	for (size_t i = 0; i < count; i++)
		buffer_printf(&list, ",%" PRId64, ids[i]);
	buffer_append_text(&list, "]");
	return buffer_check(&list, err) && transaction_init(&transaction, index, err) &&
	       sql_write(
		       &transaction, err,
		       "DELETE FROM repositories WHERE id NOT IN (SELECT value FROM json_each(?))",
		       SQL_TEXT(buffer_text(&list))) &&
	       sql_write(
		       &transaction, err,
		       "DELETE FROM offers WHERE repository NOT IN (SELECT id FROM repositories)") &&
	       sql_write(&transaction, err,
			 "UPDATE remote_packages SET retry_at = 0 WHERE failure != ''") &&
	       reconcile(&transaction, err) && transaction_commit(&transaction, err);
}

bool index_read_repository(struct index *index, struct repository_row *row, struct error *err)
{
	AUTO_SQL query = sql_read(
		index, "SELECT read_at, issued, fingerprint FROM repositories WHERE id = ?",
		SQL_INT(row->id));

	if (!sql_next(&query))
		return sql_check(&query, err) && fail(err, ERR_NOT_FOUND, "it is not in the index");
	row->read_at = sql_int(&query);
	row->issued = sql_int(&query);
	row->fingerprint = (uint64_t)sql_int(&query);
	return true;
}

#define SQL_IDENTITY(entry)                                                                        \
	SQL_BLOB((entry)->facts.checksum.data, (entry)->facts.checksum.size),                      \
		SQL_INT((entry)->facts.size)

static bool insert_entry(struct transaction *transaction, int64_t repository,
			 const struct listing_entry *entry, struct error *err)
{
	sqlite3 *db = transaction->connection->db;
	struct cursor hashes = cursor_over("ids", entry->id_hashes, BYTE_ORDER == BIG_ENDIAN);

	if (!sql_write(
		    transaction, err,
		    "INSERT OR IGNORE INTO remote_packages (checksum, size, name, version, arch,"
		    " role, build, release, release_stated, flavour, source, source_version, has_ids)"
		    " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		    SQL_IDENTITY(entry), SQL_TEXT(entry->name), SQL_TEXT(entry->version),
		    SQL_TEXT(entry->arch), SQL_INT(entry->facts.role), SQL_TEXT(entry->build),
		    SQL_TEXT(entry->release), SQL_INT(entry->facts.release_stated != 0),
		    SQL_TEXT(entry->flavour), SQL_TEXT(entry->source),
		    SQL_TEXT(entry->source_version), SQL_INT(entry->id_hashes.size != 0)))
		return false;

	int64_t added = sqlite3_changes(db) ? sqlite3_last_insert_rowid(db) : 0;
	while (added && cursor_remaining(&hashes))
		if (!sql_write(transaction, err, "INSERT OR IGNORE INTO remote_ids VALUES (?, ?)",
			       SQL_INT(cursor_u64(&hashes)), SQL_INT(added)))
			return false;
	return sql_write(transaction, err,
			 "INSERT OR IGNORE INTO offers SELECT id, ?3, ?4 FROM remote_packages"
			 " WHERE checksum = ?1 AND size = ?2",
			 SQL_IDENTITY(entry), SQL_INT(repository), SQL_TEXT(entry->path));
}

static bool replace_offers(struct transaction *transaction,
			   const struct repository_reading *reading, struct cursor entries,
			   struct error *err)
{
	AUTO_BUFFER struct buffer left_out = { 0 };
	int64_t id = reading->row.id;
	uint64_t faults = 0;

	if (!sql_write(transaction, err, "DELETE FROM offers WHERE repository = ?", SQL_INT(id)))
		return false;
	for (struct listing_entry entry; listing_read(&entries, &entry);) {
		if (*entry.fault && !faults++)
			buffer_printf(&left_out, "%.255s is left out: %.255s", entry.name,
				      entry.fault);
		if (!*entry.fault && !insert_entry(transaction, id, &entry, err))
			return false;
	}
	if (entries.failed)
		return cursor_error(&entries, err, "malformed entry");
	if (faults > 1)
		buffer_printf(&left_out, "; so are %" PRIu64 " more packages", faults - 1);
	if (*reading->lacks)
		buffer_printf(&left_out, "%sit has no index of the component %s",
			      faults ? "; " : "", reading->lacks);
	return buffer_check(&left_out, err) &&
	       sql_write(transaction, err,
			 "UPDATE repositories SET left_out = ?2, packages ="
			 " (SELECT count(*) FROM offers WHERE repository = ?1) WHERE id = ?1",
			 SQL_INT(id), SQL_TEXT(buffer_text(&left_out))) &&
	       reconcile(transaction, err);
}

bool index_record_listing(struct index *index, const struct repository_reading *reading,
			  const struct bytes *entries, struct error *err)
{
	SCOPED(transaction_fini) struct transaction transaction = { 0 };

	return transaction_init(&transaction, index, err) &&
	       sql_write(&transaction, err,
			 "UPDATE repositories SET base = ?, fingerprint = ?, issued = ?,"
			 " needs_signatures = ?, read_at = unixepoch(), error = '' WHERE id = ?",
			 SQL_TEXT(reading->base), SQL_INT(reading->row.fingerprint),
			 SQL_INT(reading->row.issued), SQL_INT(reading->needs_signatures),
			 SQL_INT(reading->row.id)) &&
	       (!entries || replace_offers(&transaction, reading,
					   cursor_over("listing", *entries, false), err)) &&
	       transaction_commit(&transaction, err);
}

bool index_record_repository_error(struct index *index, int64_t id, const char *error,
				   struct error *err)
{
	return sql_write_alone(index, err, "UPDATE repositories SET error = ? WHERE id = ?",
			       SQL_TEXT(error), SQL_INT(id));
}

bool index_describe_repositories(struct index *index, cJSON *items, struct error *err)
{
	AUTO_SQL query = sql_read(
		index,
		"SELECT url, suite, packages,"
		" iif(read_at, strftime('%Y-%m-%dT%H:%M:%SZ', read_at, 'unixepoch'), ''), error"
		" FROM repositories ORDER BY id");

	while (sql_next(&query)) {
		cJSON *item = json_append_object(items);

		json_add_text(item, "url", sql_text(&query));
		json_add_text(item, "suite", sql_text(&query));
		json_add_int(item, "packages", sql_int(&query));
		json_add_text(item, "last_read", sql_text(&query));
		json_add_text(item, "error", sql_text(&query));
	}
	return sql_check(&query, err);
}
