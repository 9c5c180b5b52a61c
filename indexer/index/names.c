#include "indexer/index/names.h"

#include <fnmatch.h>

#include "base/clock.h"
#include "base/text.h"
#include "indexer/index/rows.h"

#define SELECT_NAMED "SELECT m.name, " ORIGIN_COLUMNS ", e.build_id, e.debug_grade, e.code_grade"

static bool should_go_on(struct file_search *search)
{
	search->cut_short = search->cut_short || clock_now() > search->deadline;
	return !search->cut_short;
}

static bool visit_rows(struct sql *query, struct file_search *search, struct error *err)
{
	while (sql_next(query) && should_go_on(search)) {
		struct named_file file;

		file.name = sql_text(query);
		row_read_origin(query, &file.origin);
		build_id_from_bytes(sql_blob(query), &file.build_id);
		file.is_debuginfo = sql_int(query);
		file.is_executable = sql_int(query);
		search->cut_short = !search->visit(search, &file);
	}
	return sql_check(query, err);
}

bool index_search_name(struct index *index, const char *name, struct file_search *search,
		       struct error *err)
{
	AUTO_SQL query = sql_read(
		index,
		SELECT_NAMED
		" FROM members m CROSS JOIN elves e"
		" ON e.package = m.package AND e.number = coalesce(m.holder, m.number)"
		" JOIN packages p ON p.id = m.package WHERE m.name = ? ORDER BY p.path, m.number",
		SQL_TEXT(name));

	return visit_rows(&query, search, err);
}

/* Only the names that start with the pattern's literal part are read, and from an index alone. */
bool index_search_glob(struct index *index, const char *pattern, struct file_search *search,
		       struct error *err)
{
	AUTO_FREE char *prefix = strndup(pattern, strcspn(pattern, "*?[\\"));
	AUTO_SQL names =
		sql_read(index, "SELECT DISTINCT name FROM members WHERE name >= ? ORDER BY name",
			 SQL_TEXT(prefix));

	if (!prefix)
		return fail_no_memory(err);
	while (sql_next(&names)) {
		const char *name = sql_text(&names);

		if (!text_starts_with(name, prefix) || !should_go_on(search))
			break;
		if (fnmatch(pattern, name, FNM_PATHNAME) == 0 &&
		    !index_search_name(index, name, search, err))
			return false;
	}
	return sql_check(&names, err);
}

bool index_search_build_id(struct index *index, const struct build_id *id,
			   struct file_search *search, struct error *err)
{
	AUTO_SQL query = sql_read(
		index,
		SELECT_NAMED
		" FROM elves e JOIN members m USING (package, number)"
		" JOIN packages p ON p.id = e.package WHERE e.build_id = ?1 UNION ALL " SELECT_NAMED
		" FROM elves e CROSS JOIN members m INDEXED BY members_by_holder"
		" ON m.package = e.package AND m.holder = e.number"
		" JOIN packages p ON p.id = e.package WHERE e.build_id = ?1 ORDER BY 1, 7",
		SQL_ID(id));

	return visit_rows(&query, search, err);
}
