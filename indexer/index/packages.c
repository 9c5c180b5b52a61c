#include "indexer/index/packages.h"

#include "indexer/findings.h"
#include "indexer/index/announced.h"
#include "indexer/index/sql.h"

bool index_find_current(struct index *index, const struct package *package, int64_t *id,
			struct error *err)
{
	SCOPED(sql_fini)
	struct sql query = sql_read(
		index,
		"SELECT id FROM packages WHERE path = ? AND size = ? AND mtime_ns = ? AND loose = ?"
		" AND (recipe IS NULL OR recipe = ?)");

	sql_bind_text(&query, package->path);
	sql_bind_int(&query, (int64_t)package->stamp.size);
	sql_bind_int(&query, package->stamp.mtime_ns);
	sql_bind_int(&query, package->loose);
	sql_bind_int(&query, package->recipe);
	*id = sql_next(&query) ? sql_int(&query) : 0;
	return sql_check(&query, err);
}

static bool forget_path(struct transaction *transaction, const char *path, struct error *err)
{
	SCOPED(sql_fini)
	struct sql statement = sql_write(transaction, "DELETE FROM packages WHERE path = ?");

	sql_bind_text(&statement, path);
	return sql_run(&statement, err);
}

static bool insert_package(struct transaction *transaction, const struct package *package,
			   const uint64_t counts[FINDING_TYPE_COUNT], int64_t *id,
			   struct error *err)
{
	SCOPED(sql_fini)
	struct sql insert = sql_write(
		transaction,
		"INSERT INTO packages VALUES (NULL, ?1, ?2, ?3, ?4, ?5, iif(?8, ?6, NULL), ?7, ?8)");

	sql_bind_text(&insert, package->path);
	sql_bind_int(&insert, (int64_t)package->stamp.size);
	sql_bind_int(&insert, package->stamp.mtime_ns);
	sql_bind_int(&insert, package->loose);
	sql_bind_int(&insert, package->uploaded);
	sql_bind_int(&insert, package->recipe);
	sql_bind_int(&insert, (int64_t)counts[FINDING_ELF]);
	sql_bind_int(&insert, (int64_t)counts[FINDING_PROBLEM]);
	if (!sql_run(&insert, err))
		return false;
	*id = sqlite3_last_insert_rowid(transaction->connection->db);
	return true;
}

static bool insert_member(struct transaction *transaction, int64_t package,
			  const struct finding *found, struct error *err)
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
		       const struct finding *found, struct error *err)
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
			   const struct finding *found, struct error *err)
{
	SCOPED(sql_fini)
	struct sql insert = sql_write(transaction, "INSERT INTO problems VALUES (NULL, ?, ?, ?)");

	sql_bind_int(&insert, package);
	sql_bind_text(&insert, found->name);
	sql_bind_text(&insert, found->detail);
	return sql_run(&insert, err);
}

static bool insert_link(struct transaction *transaction, int64_t package,
			const struct finding *found, struct error *err)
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
			      const struct finding *found, struct error *err)
{
	SCOPED(sql_fini)
	struct sql insert = sql_write(transaction, "INSERT INTO provenance VALUES (?, ?, ?)");

	sql_bind_int(&insert, package);
	sql_bind_text(&insert, found->name);
	sql_bind_text(&insert, found->detail);
	return sql_run(&insert, err) && (found->type != FINDING_SOURCES_OF ||
					 insert_source_trees(transaction, package, err));
}

static bool insert_finding(struct transaction *transaction, int64_t package,
			   const struct finding *found, struct error *err)
{
	switch (found->type) {
	case FINDING_FILE:
		return insert_member(transaction, package, found, err);
	case FINDING_ELF:
		return insert_member(transaction, package, found, err) &&
		       insert_elf(transaction, package, found, err);
	case FINDING_PROBLEM:
		return insert_problem(transaction, package, found, err);
	case FINDING_BUILT_FROM:
	case FINDING_SOURCES_OF:
		return insert_provenance(transaction, package, found, err);
	default:
		return true;
	}
}

static bool insert_findings(struct transaction *transaction, int64_t package,
			    struct cursor findings, struct error *err)
{
	AUTO_BUFFER struct buffer links = { 0 };
	struct finding found;

	for (size_t start = 0; finding_read(&findings, &found); start = findings.offset) {
		if (!insert_finding(transaction, package, &found, err))
			return false;
		if (found.type == FINDING_LINK)
			buffer_append(&links, &start, sizeof start);
	}
	/* Backwards: in cpio the links lead to the first name, and only the last brings bytes. */
	for (size_t i = BUFFER_COUNT(&links, size_t); i-- > 0;) {
		cursor_seek(&findings, BUFFER_ITEMS(&links, size_t)[i]);
		if (finding_read(&findings, &found) &&
		    !insert_link(transaction, package, &found, err))
			return false;
	}
	return buffer_check(&links, err);
}

bool index_record(struct index *index, const struct package *package, struct bytes findings,
		  struct error *err)
{
	SCOPED(transaction_fini) struct transaction transaction = { 0 };
	struct cursor all = cursor_over("findings", findings, false), counted = all;
	uint64_t counts[FINDING_TYPE_COUNT] = { 0 };
	struct finding found;
	int64_t id;

	while (finding_read(&counted, &found))
		counts[found.type]++;
	if (counted.failed)
		return cursor_error(&counted, err, "malformed record");
	return transaction_init(&transaction, index, err) &&
	       forget_path(&transaction, package->path, err) &&
	       insert_package(&transaction, package, counts, &id, err) &&
	       insert_findings(&transaction, id, all, err) && transaction_commit(&transaction, err);
}

bool index_serves(struct index *index, const struct package *package)
{
	SCOPED(sql_fini)
	struct sql query = sql_read(
		index,
		"SELECT 1 FROM packages WHERE path = ? AND size = ? AND mtime_ns = ? AND elf_count > 0");

	sql_bind_text(&query, package->path);
	sql_bind_int(&query, (int64_t)package->stamp.size);
	sql_bind_int(&query, package->stamp.mtime_ns);
	return sql_next(&query);
}

bool index_has_problem(struct index *index, const char *path, const char *member,
		       const char *reason)
{
	SCOPED(sql_fini)
	struct sql query =
		sql_read(index, "SELECT 1 FROM packages JOIN problems ON package = packages.id"
				" WHERE path = ? AND member = ? AND reason = ?");

	sql_bind_text(&query, path);
	sql_bind_text(&query, member);
	sql_bind_text(&query, reason);
	return sql_next(&query);
}

/* A package as it was when it was found to be gone; a scan may record it anew meanwhile. */
struct gone {
	int64_t id, mtime_ns;
};

static bool list_gone(struct index *index, int64_t *after,
		      bool (*is_gone)(void *, const struct package *), void *context,
		      struct buffer *gone, struct error *err)
{
	SCOPED(sql_fini)
	struct sql query = sql_read(
		index,
		"SELECT id, path, size, mtime_ns, loose, uploaded FROM packages WHERE id > ? ORDER BY id LIMIT 512");

	sql_bind_int(&query, *after);
	for (*after = 0; sql_next(&query);) {
		struct package package = { .id = sql_int(&query) };

		package.path = sql_text(&query);
		package.stamp.size = (uint64_t)sql_int(&query);
		package.stamp.mtime_ns = sql_int(&query);
		package.loose = sql_int(&query);
		package.uploaded = sql_int(&query);
		if (is_gone(context, &package))
			buffer_append(gone, &(struct gone){ package.id, package.stamp.mtime_ns },
				      sizeof(struct gone));
		*after = package.id;
	}
	return sql_check(&query, err) && buffer_check(gone, err);
}

bool index_groom_step(struct index *index, int64_t *after,
		      bool (*is_gone)(void *context, const struct package *package), void *context,
		      struct error *err)
{
	SCOPED(transaction_fini) struct transaction transaction = { 0 };
	AUTO_BUFFER struct buffer gone = { 0 };

	if ((!*after && !index_forget_announced(index, false, err)) ||
	    !list_gone(index, after, is_gone, context, &gone, err))
		return false;
	if (!gone.size)
		return true;
	if (!transaction_init(&transaction, index, err))
		return false;
	for (size_t i = 0; i < BUFFER_COUNT(&gone, struct gone); i++) {
		SCOPED(sql_fini)
		struct sql forget = sql_write(&transaction,
					      "DELETE FROM packages WHERE id = ? AND mtime_ns = ?");

		sql_bind_int(&forget, BUFFER_ITEMS(&gone, struct gone)[i].id);
		sql_bind_int(&forget, BUFFER_ITEMS(&gone, struct gone)[i].mtime_ns);
		if (!sql_run(&forget, err))
			return false;
	}
	return transaction_commit(&transaction, err);
}

bool index_totals(struct index *index, struct index_totals *totals, struct error *err)
{
	SCOPED(sql_fini)
	struct sql query =
		sql_read(index, "SELECT packages, loose_files, elves, problems FROM totals");

	*totals = (struct index_totals){ 0 };
	if (sql_next(&query)) {
		totals->packages = (uint64_t)sql_int(&query);
		totals->loose_files = (uint64_t)sql_int(&query);
		totals->elves = (uint64_t)sql_int(&query);
		totals->problems = (uint64_t)sql_int(&query);
	}
	return sql_check(&query, err);
}
