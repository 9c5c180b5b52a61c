#include "indexer/index/record.h"

#include "base/text.h"
#include "indexer/index/sql.h"
#include "indexer/scan_records.h"

static bool insert_package(struct transaction *transaction, const struct origin *package,
			   int64_t recipe, const uint64_t counts[RECORD_TYPE_COUNT], int64_t *id,
			   struct error *err)
{
	if (!sql_write(
		    transaction, err,
		    "INSERT INTO packages VALUES (NULL, ?1, ?2, ?3, ?4, ?5, iif(?8, ?6, NULL), ?7, ?8)",
		    SQL_ORIGIN(package), SQL_INT(package->loose),
		    SQL_INT(package->kind == ORIGIN_UPLOAD), SQL_INT(recipe),
		    SQL_INT(counts[RECORD_ELF]),
		    SQL_INT(counts[RECORD_PROBLEM] + counts[RECORD_WARNING])))
		return false;
	*id = sqlite3_last_insert_rowid(transaction->connection->db);
	return true;
}

static bool insert_member(struct transaction *transaction, int64_t package,
			  const struct scan_record *found, struct error *err)
{
	const struct member *member = &found->member;

	return sql_write(transaction, err,
			 "INSERT INTO members VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)",
			 SQL_INT(package), SQL_INT(member->number), SQL_TEXT(found->name),
			 SQL_INT(member->parent), SQL_INT(member->position), SQL_INT(member->form),
			 SQL_INT(member->offset), SQL_INT(member->packed_size),
			 SQL_INT(member->mtime), SQL_INT(member->content.digest),
			 SQL_INT(member->content.size));
}

static bool insert_elf(struct transaction *transaction, int64_t package,
		       const struct scan_record *found, struct error *err)
{
	const struct identity *identity = &found->elf.identity;

	return sql_write(
		transaction, err,
		"INSERT INTO elves VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		SQL_INT(package), SQL_INT(found->member.number), SQL_ID(&identity->build_id),
		SQL_INT(identity->kind), SQL_INT(identity->debug_grade),
		SQL_INT(identity->code_grade), SQL_INT(identity->bits),
		SQL_INT(identity->big_endian), SQL_INT(identity->relocatable),
		SQL_INT(identity->portable_differs), SQL_INT(identity->machine),
		SQL_TEXT(identity->arch.text), SQL_TEXT(identity->name),
		SQL_TEXT(identity->release), SQL_INT(found->elf.relocations.resolved),
		SQL_INT(found->elf.relocations.kept), SQL_INT(found->elf.relocations.unsupported));
}

static bool insert_link(struct transaction *transaction, int64_t package,
			const struct scan_record *found, struct error *err)
{
	return sql_write(
		transaction, err,
		"INSERT INTO members SELECT package, ?, ?, parent, position, form, offset, packed_size, mtime, digest, size,"
		" coalesce(holder, number)"
		" FROM members INDEXED BY members_by_name WHERE name = ? AND package = ? AND parent = ? LIMIT 1",
		SQL_INT(found->member.number), SQL_TEXT(found->name), SQL_TEXT(found->detail),
		SQL_INT(package), SQL_INT(found->member.parent));
}

static bool insert_provenance(struct transaction *transaction, int64_t package,
			      const struct scan_record *found, struct error *err)
{
	return sql_write(transaction, err, "INSERT INTO provenance VALUES (?, ?, ?)",
			 SQL_INT(package), SQL_TEXT(found->name), SQL_TEXT(found->detail)) &&
	       (found->type != RECORD_SOURCES_OF ||
		sql_write(transaction, err,
			  "INSERT OR IGNORE INTO source_trees"
			  " SELECT package, substr(name, 1, instr(substr(name, 2), '/')) AS top"
			  " FROM members WHERE package = ? AND (parent != 0 OR top = '')",
			  SQL_INT(package)));
}

static bool insert_dwo_id(struct transaction *transaction, int64_t package,
			  const struct scan_record *found, struct error *err)
{
	uint64_t id;

	if (!text_parse_address(found->detail, &id))
		return fail(err, ERR_BAD_INPUT, "malformed record of a DWO id");
	return sql_write(transaction, err, "INSERT INTO split_units VALUES (NULL, ?, ?, ?)",
			 SQL_INT(id), SQL_INT(package), SQL_INT(found->member.number));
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
	case RECORD_DWO_ID:
		return insert_dwo_id(transaction, package, found, err);
	case RECORD_PROBLEM:
	case RECORD_WARNING:
		return sql_write(transaction, err, "INSERT INTO problems VALUES (NULL, ?, ?, ?)",
				 SQL_INT(package), SQL_TEXT(found->name), SQL_TEXT(found->detail));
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
	       sql_write(&transaction, err, "DELETE FROM packages WHERE path = ?",
			 SQL_TEXT(package->path.text)) &&
	       insert_package(&transaction, package, recipe, counts, &id, err) &&
	       insert_records(&transaction, id, all, err) && transaction_commit(&transaction, err);
}
