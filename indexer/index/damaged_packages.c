#include "indexer/index/damaged_packages.h"

#include "indexer/index/sql.h"

#define PACKAGE_ROW "(SELECT id FROM packages WHERE path = ?1 AND size = ?2 AND mtime_ns = ?3)"
#define OF_MEMBER                                                                                  \
	"package = " PACKAGE_ROW " AND member = ?4 AND reason GLOB '" DAMAGED_SINCE_SCAN "*'"

static bool recount_and_commit(struct transaction *transaction, const struct origin *package,
			       struct error *err)
{
	return sql_write(transaction, err,
			 "UPDATE totals SET problems = problems - p.problem_count"
			 " + (SELECT count(*) FROM problems WHERE package = p.id)"
			 " FROM packages p WHERE p.path = ?",
			 SQL_TEXT(package->path.text)) &&
	       sql_write(
		       transaction, err,
		       "UPDATE packages SET problem_count ="
		       " (SELECT count(*) FROM problems WHERE package = packages.id) WHERE path = ?",
		       SQL_TEXT(package->path.text)) &&
	       transaction_commit(transaction, err);
}

static bool insert_problem(struct transaction *transaction, const struct origin *package,
			   const char *member, const char *cause, struct error *err)
{
	return sql_write(transaction, err,
			 "INSERT INTO problems SELECT NULL, id, ?4, '" DAMAGED_SINCE_SCAN "' || ?5"
			 " FROM " PACKAGE_ROW
			 " WHERE NOT EXISTS (SELECT 1 FROM problems WHERE " OF_MEMBER ")",
			 SQL_ORIGIN(package), SQL_TEXT(member), SQL_TEXT(cause));
}

static bool delete_problem(struct transaction *transaction, const struct origin *package,
			   const char *member, struct error *err)
{
	return sql_write(transaction, err, "DELETE FROM problems WHERE " OF_MEMBER,
			 SQL_ORIGIN(package), SQL_TEXT(member));
}

static const char *member_name(const struct located_file *file)
{
	return file->origin.loose ? "" : file->name.text;
}

bool index_record_damaged_member(struct index *index, const struct located_file *file,
				 const char *cause, bool *is_new, struct error *err)
{
	SCOPED(transaction_fini) struct transaction transaction = { 0 };

	if (!transaction_init(&transaction, index, err) ||
	    !insert_problem(&transaction, &file->origin, member_name(file), cause, err))
		return false;
	*is_new = sqlite3_changes(transaction.connection->db);
	return !*is_new || recount_and_commit(&transaction, &file->origin, err);
}

static bool is_on_record(struct index *index, const struct located_file *file)
{
	AUTO_SQL query = sql_read(index, "SELECT 1 FROM problems WHERE " OF_MEMBER,
				  SQL_ORIGIN(&file->origin), SQL_TEXT(member_name(file)));

	return sql_next(&query);
}

bool index_forget_damaged_member(struct index *index, const struct located_file *file,
				 struct error *err)
{
	SCOPED(transaction_fini) struct transaction transaction = { 0 };

	return !is_on_record(index, file) ||
	       (transaction_init(&transaction, index, err) &&
		delete_problem(&transaction, &file->origin, member_name(file), err) &&
		recount_and_commit(&transaction, &file->origin, err));
}

bool index_record_damaged_package(struct index *index, const struct origin *package, int64_t recipe,
				  const char *cause, struct error *err)
{
	SCOPED(transaction_fini) struct transaction transaction = { 0 };

	return transaction_init(&transaction, index, err) &&
	       sql_write(
		       &transaction, err,
		       "UPDATE packages SET size = ?2, mtime_ns = ?3, recipe = ?4 WHERE path = ?1",
		       SQL_ORIGIN(package), SQL_INT(recipe)) &&
	       delete_problem(&transaction, package, "", err) &&
	       insert_problem(&transaction, package, "", cause, err) &&
	       recount_and_commit(&transaction, package, err);
}
