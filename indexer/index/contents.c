#include "indexer/index/contents.h"

#include "indexer/index/sql.h"

bool index_list_build_ids(struct index *index, const char *path, cJSON *ids, struct error *err)
{
	SCOPED(sql_fini)
	struct sql query = sql_read(
		index,
		"SELECT DISTINCT lower(hex(build_id)) FROM packages JOIN elves ON package = id WHERE path = ? ORDER BY 1");

	sql_bind_text(&query, path);
	while (ids && sql_next(&query))
		cJSON_AddItemToArray(ids, cJSON_CreateString(sql_text(&query)));
	return sql_check(&query, err);
}

bool index_list_package_problems(struct index *index, const char *path, cJSON *problems,
				 struct error *err)
{
	SCOPED(sql_fini)
	struct sql query = sql_read(
		index,
		"SELECT member, reason FROM packages JOIN problems ON package = packages.id WHERE path = ? LIMIT 1000");

	sql_bind_text(&query, path);
	while (sql_next(&query)) {
		cJSON *problem = json_append_object(problems);

		json_add_text(problem, "member", sql_text(&query));
		json_add_text(problem, "reason", sql_text(&query));
	}
	return sql_check(&query, err);
}
