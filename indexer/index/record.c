#include "indexer/index/record.h"

#include "indexer/index/sql.h"
#include "indexer/scan_records.h"

static bool forget_path(struct transaction *transaction, const char *path, struct error *err)
{
	SCOPED(sql_fini)
	struct sql statement = sql_write(transaction, "DELETE FROM packages WHERE path = ?");

	sql_bind_text(&statement, path);
	return sql_run(&statement, err);
}

static bool insert_package(struct transaction *transaction, const struct origin *package,
			   int64_t recipe, const uint64_t counts[RECORD_TYPE_COUNT], int64_t *id,
			   struct error *err)
{
	SCOPED(sql_fini)
	struct sql insert = sql_write(
		transaction,
		"INSERT INTO packages VALUES (NULL, ?1, ?2, ?3, ?4, ?5, iif(?8, ?6, NULL), ?7, ?8)");

	sql_bind_origin(&insert, package);
	sql_bind_int(&insert, package->loose);
	sql_bind_int(&insert, package->kind == ORIGIN_UPLOAD);
	sql_bind_int(&insert, recipe);
	sql_bind_int(&insert, (int64_t)counts[RECORD_ELF]);
	sql_bind_int(&insert, (int64_t)(counts[RECORD_PROBLEM] + counts[RECORD_WARNING]));
	if (!sql_run(&insert, err))
		return false;
	*id = sqlite3_last_insert_rowid(transaction->connection->db);
	return true;
}

static bool insert_member(struct transaction *transaction, int64_t package,
			  const struct scan_record *found, struct error *err)
{
	SCOPED(sql_fini)
	struct sql insert = sql_write(
		transaction, "INSERT INTO members VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)");
	const struct member *member = &found->member;

	sql_bind_int(&insert, package);
	sql_bind_int(&insert, member->number);
	sql_bind_text(&insert, found->name);
	sql_bind_int(&insert, member->parent);
	sql_bind_int(&insert, member->position);
	sql_bind_int(&insert, member->form);
	sql_bind_int(&insert, member->offset);
	sql_bind_int(&insert, (int64_t)member->packed_size);
	sql_bind_int(&insert, member->mtime);
	sql_bind_int(&insert, (int64_t)member->content.digest);
	sql_bind_int(&insert, (int64_t)member->content.size);
	return sql_run(&insert, err);
}

static bool insert_elf(struct transaction *transaction, int64_t package,
		       const struct scan_record *found, struct error *err)
{
	SCOPED(sql_fini)
	struct sql insert = sql_write(
		transaction,
		"INSERT INTO elves VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
	const struct identity *identity = &found->elf.identity;

	sql_bind_int(&insert, package);
	sql_bind_int(&insert, found->member.number);
	sql_bind_blob(&insert, BYTES(identity->build_id.data, identity->build_id.size));
	sql_bind_int(&insert, identity->kind);
	sql_bind_int(&insert, identity->debug_grade);
	sql_bind_int(&insert, identity->code_grade);
	sql_bind_int(&insert, identity->bits);
	sql_bind_int(&insert, identity->big_endian);
	sql_bind_int(&insert, identity->relocatable);
	sql_bind_int(&insert, identity->portable_differs);
	sql_bind_int(&insert, identity->machine);
	sql_bind_text(&insert, identity->arch.text);
	sql_bind_text(&insert, identity->name);
	sql_bind_text(&insert, identity->release);
	sql_bind_int(&insert, (int64_t)found->elf.relocations.resolved);
	sql_bind_int(&insert, (int64_t)found->elf.relocations.kept);
	sql_bind_int(&insert, (int64_t)found->elf.relocations.unsupported);
	return sql_run(&insert, err);
}

static bool insert_problem(struct transaction *transaction, int64_t package,
			   const struct scan_record *found, struct error *err)
{
	SCOPED(sql_fini)
	struct sql insert = sql_write(transaction, "INSERT INTO problems VALUES (NULL, ?, ?, ?)");

	sql_bind_int(&insert, package);
	sql_bind_text(&insert, found->name);
	sql_bind_text(&insert, found->detail);
	return sql_run(&insert, err);
}

static bool insert_link(struct transaction *transaction, int64_t package,
			const struct scan_record *found, struct error *err)
{
	SCOPED(sql_fini)
	struct sql insert = sql_write(
		transaction,
		"INSERT INTO members SELECT package, ?, ?, parent, position, form, offset, packed_size, mtime, digest, size,"
		" coalesce(holder, number)"
		" FROM members INDEXED BY members_by_name WHERE name = ? AND package = ? AND parent = ? LIMIT 1");

	sql_bind_int(&insert, found->member.number);
	sql_bind_text(&insert, found->name);
	sql_bind_text(&insert, found->detail);
	sql_bind_int(&insert, package);
	sql_bind_int(&insert, found->member.parent);
	return sql_run(&insert, err);
}

static bool insert_source_trees(struct transaction *transaction, int64_t package, struct error *err)
{
	SCOPED(sql_fini)
	struct sql insert = sql_write(
		transaction, "INSERT OR IGNORE INTO source_trees"
			     " SELECT package, substr(name, 1, instr(substr(name, 2), '/')) AS top"
			     " FROM members WHERE package = ? AND (parent != 0 OR top = '')");

	sql_bind_int(&insert, package);
	return sql_run(&insert, err);
}

static bool insert_provenance(struct transaction *transaction, int64_t package,
			      const struct scan_record *found, struct error *err)
{
	SCOPED(sql_fini)
	struct sql insert = sql_write(transaction, "INSERT INTO provenance VALUES (?, ?, ?)");

	sql_bind_int(&insert, package);
	sql_bind_text(&insert, found->name);
	sql_bind_text(&insert, found->detail);
	return sql_run(&insert, err) &&
	       (found->type != RECORD_SOURCES_OF || insert_source_trees(transaction, package, err));
}

static bool insert_record(struct transaction *transaction, int64_t package,
			  const struct scan_record *found, struct error *err)
{
	switch (found->type) {
	case RECORD_FILE:
		return insert_member(transaction, package, found, err);
	case RECORD_ELF:
		return insert_member(transaction, package, found, err) &&
		       insert_elf(transaction, package, found, err);
	case RECORD_PROBLEM:
	case RECORD_WARNING:
		return insert_problem(transaction, package, found, err);
	case RECORD_BUILT_FROM:
	case RECORD_SOURCES_OF:
		return insert_provenance(transaction, package, found, err);
	default:
		return true;
	}
}

static bool insert_records(struct transaction *transaction, int64_t package, struct cursor records,
			   struct error *err)
{
	AUTO_ARRAY ARRAY(size_t) links = { 0 };
	struct scan_record found;

	for (size_t start = 0; scan_record_read(&records, &found); start = records.offset) {
		if (!insert_record(transaction, package, &found, err))
			return false;
		if (found.type == RECORD_LINK)
			array_push(&links, start);
	}
	/* Backwards: in cpio the links lead to the first name, and only the last brings bytes. */
	for (size_t i = links.count; i-- > 0;) {
		cursor_seek(&records, links.items[i]);
		if (scan_record_read(&records, &found) &&
		    !insert_link(transaction, package, &found, err))
			return false;
	}
	return array_check(&links, err);
}

bool index_record(struct index *index, const struct origin *package, int64_t recipe,
		  struct bytes records, struct error *err)
{
	SCOPED(transaction_fini) struct transaction transaction = { 0 };
	struct cursor all = cursor_over("records", records, false), counted = all;
	uint64_t counts[RECORD_TYPE_COUNT] = { 0 };
	struct scan_record found;
	int64_t id;

	while (scan_record_read(&counted, &found))
		counts[found.type]++;
	if (counted.failed)
		return cursor_error(&counted, err, "malformed record");
	return transaction_init(&transaction, index, err) &&
	       forget_path(&transaction, package->path.text, err) &&
	       insert_package(&transaction, package, recipe, counts, &id, err) &&
	       insert_records(&transaction, id, all, err) && transaction_commit(&transaction, err);
}
