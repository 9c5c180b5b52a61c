#include "indexer/index/problems.h"

#include <sys/param.h>

#include "indexer/index/sql.h"

/* Those of repositories are numbered after those of scans. */
bool index_list_problems(struct index *index, uint64_t first,
			 bool (*visit)(void *context, const struct listed_problem *), void *context,
			 struct error *err)
{
	AUTO_SQL query = sql_read(
		index,
		"SELECT x.id, p.path, x.member, x.reason FROM problems x"
		" CROSS JOIN packages p ON p.id = x.package"
		" WHERE x.id >= ?1"
		" UNION ALL SELECT (1 << 48) + id, url, suite, error FROM repositories"
		" WHERE (1 << 48) + id >= ?1 AND error != ''"
		" UNION ALL SELECT (2 << 48) + id, url, suite, left_out FROM repositories"
		" WHERE (2 << 48) + id >= ?1 AND left_out != ''"
		" UNION ALL SELECT (3 << 48) + r.id, (SELECT base || '/' || o.path FROM offers o"
		"  JOIN repositories y ON y.id = o.repository WHERE o.package = r.id), '', failure"
		" FROM remote_packages r WHERE (3 << 48) + r.id >= ?1 AND failure != '' ORDER BY 1",
		SQL_INT(MIN(first, INT64_MAX)));

	for (bool wanted = true; wanted && sql_next(&query);) {
		struct listed_problem problem = { .number = (uint64_t)sql_int(&query) };

		problem.path = sql_text(&query);
		problem.member = sql_text(&query);
		problem.reason = sql_text(&query);
		wanted = visit(context, &problem);
	}
	return sql_check(&query, err);
}

bool index_list_package_problems(struct index *index, const char *path, cJSON *problems,
				 struct error *err)
{
	AUTO_SQL query = sql_read(
		index,
		"SELECT member, reason FROM packages JOIN problems ON package = packages.id WHERE path = ? LIMIT 1000",
		SQL_TEXT(path));

	while (sql_next(&query)) {
		cJSON *problem = json_append_object(problems);

		json_add_text(problem, "member", sql_text(&query));
		json_add_text(problem, "reason", sql_text(&query));
	}
	return sql_check(&query, err);
}

bool index_has_problem(struct index *index, const char *path, const char *member,
		       const char *reason)
{
	AUTO_SQL query = sql_read(index,
				  "SELECT 1 FROM packages JOIN problems ON package = packages.id"
				  " WHERE path = ? AND member = ? AND reason = ?",
				  SQL_TEXT(path), SQL_TEXT(member), SQL_TEXT(reason));

	return sql_next(&query);
}

/* A loose file is member 1, and its problem names none. */
#define WRONGLY_UNRELOCATED                                                                        \
	"SELECT e.package, e.number FROM problems x CROSS JOIN elves e ON e.package = x.package"   \
	" AND e.number IN (SELECT number FROM members INDEXED BY members_by_name"                  \
	"  WHERE name = x.member AND package = x.package UNION SELECT 1 WHERE x.member = '')"      \
	" WHERE x.reason GLOB 'cannot relocate: *memory*' AND NOT e.portable_differs"

static bool has_wrongly_unrelocated(struct index *index)
{
	AUTO_SQL query = sql_read(index, WRONGLY_UNRELOCATED);

	return sql_next(&query);
}

bool index_revoke_shortages(struct index *index, struct error *err)
{
	return !has_wrongly_unrelocated(index) ||
	       sql_write_alone(index, err,
			       "UPDATE elves SET portable_differs = 1"
			       " WHERE (package, number) IN (" WRONGLY_UNRELOCATED ")");
}
