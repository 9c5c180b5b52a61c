#include "indexer/index/sources.h"

#include "base/text.h"
#include "indexer/debian_source.h"
#include "indexer/digest.h"
#include "indexer/index/rows.h"

#define PACKAGES_WITH_ID "SELECT package FROM elves WHERE build_id = ?1"

/* Whether `condition` holds for the provenance of the wanted file, `own`, and that of `p`. */
#define PROVENANCES(condition)                                                                     \
	"EXISTS (SELECT 1 FROM provenance own, provenance other WHERE other.package = p.id"        \
	" AND own.package IN (" PACKAGES_WITH_ID ") AND own.source != '" DEBIAN_PART_SOURCE "'"    \
	" AND " condition ")"

#define SAME_SOURCES PROVENANCES("other.source = own.source AND other.version = own.version")
#define OTHER_SOURCES PROVENANCES("other.source IN (own.source, '" DEBIAN_PART_SOURCE "')")
#define FOREIGN_SOURCES PROVENANCES("other.source != own.source")

enum {
	SCANNED_STRANGER = 4, /* a kinship */
	CANDIDATES_MAX = 64,
};

static size_t shared_length(const char *a, const char *b)
{
	size_t length = 0;

	while (a[length] && a[length] == b[length])
		length++;
	return length;
}

static int compare_rank(const void *left, const void *right)
{
	const struct source_candidate *a = left, *b = right;

	return COMPARE(b->kinship, a->kinship)
		       ?: COMPARE(b->shared, a->shared)
		       ?: COMPARE(a->row, b->row);
}

static void consider(struct source_candidate_array *list, const struct source_candidate *row,
		     origin_filter *accepts)
{
	ARRAY_FOREACH(each, list) {
		if (!content_equal(each->file.member.content, row->file.member.content))
			continue;
		if ((compare_rank(row, each) < 0 || !accepts(&each->file.origin)) &&
		    accepts(&row->file.origin))
			*each = *row;
		return;
	}
	if (list->count < CANDIDATES_MAX)
		array_push(list, *row);
}

/* Nothing says which version of a library's header, say, a program was built with. */
static void drop_foreign_rivals(struct source_candidate_array *list)
{
	size_t foreign = 0, kept = 0;

	ARRAY_FOREACH(each, list)
		foreign += each->is_foreign;
	ARRAY_FOREACH(each, list)
		if (foreign < 2 || !each->is_foreign)
			list->items[kept++] = *each;
	list->count = kept;
}

bool index_list_sources(struct index *index, const struct build_id *id, const char *near,
			const char *path, enum source_scope scope, origin_filter *accepts,
			struct source_candidate_array *found, struct error *err)
{
	AUTO_SQL query = sql_read(
		index,
		"SELECT 4 * (NOT p.uploaded) + 2 * (p.id IN (" PACKAGES_WITH_ID ")) + " SAME_SOURCES
		" + 8 * (p.path = ?3), " OTHER_SOURCES ", " FOREIGN_SOURCES ", " FILE_COLUMNS
		" FROM members m JOIN packages p ON p.id = m.package LEFT JOIN elves e USING (package, number)"
		" WHERE m.name = ?2 AND NOT p.loose ORDER BY 1 DESC, p.mtime_ns DESC, p.path, m.number DESC",
		SQL_ID(id), SQL_TEXT(path), SQL_TEXT(near));

	for (struct source_candidate row = { 0 }; sql_next(&query); row.row++) {
		row.kinship = sql_int(&query);
		row.has_same_sources = row.kinship & 1;

		bool is_stranger = !(row.kinship & ~SCANNED_STRANGER);
		bool has_other_sources = sql_int(&query) && is_stranger;
		row.is_foreign = sql_int(&query) && is_stranger;
		if (scope == SCOPE_RELATED && row.kinship <= SCANNED_STRANGER)
			break;
		if (scope == SCOPE_PLAUSIBLE && has_other_sources)
			continue;
		row_read_file(&query, &row.file);
		row.shared = shared_length(row.file.origin.path.text, near);
		consider(found, &row, accepts);
	}
	if (scope == SCOPE_PLAUSIBLE)
		drop_foreign_rivals(found);
	array_sort(found, compare_rank);
	return sql_check(&query, err) && array_check(found, err);
}

bool index_list_in_source_tree(struct index *index, const struct build_id *id, const char *folder,
			       const char *path, origin_filter *accepts,
			       struct source_candidate_array *found, struct error *err)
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

	for (struct source_candidate row = { 0 }; sql_next(&query); row.row++) {
		row_read_file(&query, &row.file);
		consider(found, &row, accepts);
	}
	return sql_check(&query, err) && array_check(found, err);
}

bool index_find_real_time_patch(struct index *index, const struct build_id *id,
				origin_filter *accepts, struct located_file *found,
				struct error *err)
{
	AUTO_SQL query = sql_read(
		index,
		"SELECT " FILE_COLUMNS " FROM members m INDEXED BY members_by_name"
		" JOIN packages p ON p.id = m.package LEFT JOIN elves e USING (package, number)"
		" WHERE m.name > '/usr/src/linux-patch-' AND m.name < '/usr/src/linux-patch.'"
		" AND m.name GLOB '*-rt.patch*' AND " SAME_SOURCES
		" ORDER BY p.uploaded, p.mtime_ns DESC, p.path",
		SQL_ID(id));

	return rows_first_accepted(&query, accepts, found, err);
}

bool index_read_provenance(struct index *index, const struct origin *package,
			   struct source_package *source, struct error *err)
{
	AUTO_SQL query = sql_read(index, "SELECT source, version FROM provenance WHERE package = ?",
				  SQL_INT(package->row));

	*source = (struct source_package){ 0 };
	if (sql_next(&query)) {
		TEXT_SET(source->name, sql_text(&query));
		TEXT_SET(source->version, sql_text(&query));
	}
	return sql_check(&query, err);
}
