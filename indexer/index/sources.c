#include "indexer/index/sources.h"

#include "indexer/index/rows.h"

#define PACKAGES_WITH_ID "SELECT package FROM elves WHERE build_id = ?1"

/* Greater is better. */
struct rank {
	int64_t kinship; /* to the file whose source is wanted */
	size_t shared;   /* the length of the start that the paths of the two packages share */
};

static size_t shared_length(const char *a, const char *b)
{
	size_t length = 0;

	while (a[length] && a[length] == b[length])
		length++;
	return length;
}

bool index_find_source(struct index *index, const struct build_id *id, const char *near,
		       const char *path, bool from_strangers, origin_filter *accepts,
		       struct located_file *found, struct error *err)
{
	enum {
		SCANNED_STRANGER = 4
	};
	AUTO_SQL query = sql_read(
		index,
		"SELECT 4 * (NOT p.uploaded) + 2 * (p.id IN (" PACKAGES_WITH_ID ")) + EXISTS ("
		" SELECT 1 FROM provenance own JOIN provenance other USING (source, version)"
		" WHERE other.package = p.id AND own.package IN (" PACKAGES_WITH_ID "))"
		" + 8 * (p.path = ?3), " FILE_COLUMNS
		" FROM members m JOIN packages p ON p.id = m.package LEFT JOIN elves e USING (package, number)"
		" WHERE m.name = ?2 AND NOT p.loose ORDER BY 1 DESC, p.mtime_ns DESC, p.path, m.number DESC",
		SQL_ID(id), SQL_TEXT(path), SQL_TEXT(near));
	struct rank best = { -1, 0 };
	struct located_file row;

	while (sql_next(&query)) {
		struct rank rank = { .kinship = sql_int(&query) };

		if (rank.kinship < best.kinship ||
		    (!from_strangers && rank.kinship <= SCANNED_STRANGER))
			break;
		row_read_file(&query, &row);
		rank.shared = shared_length(row.origin.path.text, near);
		if ((best.kinship < 0 || rank.shared > best.shared) && accepts(&row.origin)) {
			best = rank;
			*found = row;
		}
	}
	return sql_check(&query, err) &&
	       (best.kinship >= 0 || fail(err, ERR_NOT_FOUND, "not in the index"));
}

bool index_find_in_source_tree(struct index *index, const struct build_id *id, const char *folder,
			       const char *path, origin_filter *accepts, struct located_file *found,
			       struct error *err)
{
	AUTO_SQL query = sql_read(
		index,
		"SELECT " FILE_COLUMNS " FROM provenance own"
		" CROSS JOIN provenance other ON other.source = own.source AND other.version = own.version"
		" CROSS JOIN source_trees t ON t.package = other.package"
		" CROSS JOIN members m INDEXED BY members_by_name"
		"  ON m.name = t.top || ?3 AND m.package = t.package"
		" JOIN packages p ON p.id = m.package"
		" LEFT JOIN elves e ON e.package = m.package AND e.number = m.number"
		" WHERE own.package IN (" PACKAGES_WITH_ID
		") AND (?2 IS NULL OR instr(?2, own.source) = 1)"
		" ORDER BY p.uploaded, p.mtime_ns DESC, p.path, m.number",
		SQL_ID(id), SQL_TEXT(folder), SQL_TEXT(path));

	return rows_first_accepted(&query, accepts, found, err);
}
