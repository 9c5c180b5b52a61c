#include "indexer/index/debian_sources.h"

#include "base/json.h"
#include "base/text.h"
#include "indexer/index/rows.h"

static bool first_accepted(struct sql *query, origin_filter *accepts, struct origin *found,
			   struct error *err)
{
	struct origin each;
	bool any = false;

	for (bool is_accepted = false; !is_accepted && sql_next(query); any = true) {
		row_read_origin(query, &each);
		is_accepted = accepts(&each);
		if (is_accepted || !any)
			*found = each;
	}
	return sql_check(query, err) && (any || fail(err, ERR_NOT_FOUND, "not in the index"));
}

bool index_find_dsc(struct index *index, const struct build_id *id, origin_filter *accepts,
		    struct origin *dsc, struct error *err)
{
	AUTO_SQL query = sql_read(
		index,
		"SELECT " ORIGIN_COLUMNS " FROM provenance own"
		" CROSS JOIN provenance other ON other.source = own.source AND other.version = own.version"
		" JOIN packages p ON p.id = other.package"
		" WHERE own.package IN (SELECT package FROM elves WHERE build_id = ?)"
		" AND p.path GLOB '*" DSC_SUFFIX "' ORDER BY p.uploaded, p.mtime_ns DESC, p.path",
		SQL_ID(id));

	return first_accepted(&query, accepts, dsc, err);
}

bool index_find_debian_part(struct index *index, const struct debian_part *part,
			    origin_filter *accepts, struct origin *found, struct error *err)
{
	AUTO_SQL query = sql_read(index,
				  "SELECT " ORIGIN_COLUMNS
				  " FROM provenance JOIN packages p ON p.id = package"
				  " WHERE source = '" DEBIAN_PART_SOURCE
				  "' AND version = ? ORDER BY p.uploaded, p.path",
				  SQL_TEXT(part->sha256));

	return first_accepted(&query, accepts, found, err);
}

bool index_read_top_folder(struct index *index, const struct origin *tarball, struct path *top,
			   struct error *err)
{
	/* dpkg-source does not unpack quilt's own folder. */
	AUTO_SQL query = sql_read(
		index,
		"SELECT top FROM (SELECT substr(first, 1, instr(substr(first, 2), '/')) AS top, last"
		" FROM (SELECT min(name) AS first, max(name) AS last FROM members"
		"  WHERE package = ? AND parent = 0 AND name NOT GLOB '/.pc/*'))"
		" WHERE instr(last, top || '/') = 1",
		SQL_INT(tarball->row));

	TEXT_SET(top->text, sql_next(&query) ? sql_text(&query) : "");
	return sql_check(&query, err);
}

bool index_find_folder_with(struct index *index, const struct origin *tarball,
			    const char *const *paths, struct path *folder, struct error *err)
{
	AUTO_JSON cJSON *list = cJSON_CreateArray();

	for (; *paths; paths++)
		if (!cJSON_AddItemToArray(list, cJSON_CreateString(*paths)))
			return fail_no_memory(err);

	AUTO_FREE char *text = cJSON_PrintUnformatted(list);
	if (!text)
		return fail_no_memory(err);

	AUTO_SQL query = sql_read(
		index,
		"SELECT min(folder) FROM (SELECT substr(name, 1, length(name) - length(value)) AS folder"
		" FROM members CROSS JOIN json_each(?2) WHERE package = ?1 AND members.parent = 0"
		" AND substr(name, -length(value)) = value"
		" GROUP BY folder HAVING count(DISTINCT value) = json_array_length(?2)) HAVING count(*) = 1",
		SQL_INT(tarball->row), SQL_TEXT(text));

	if (!sql_next(&query))
		return sql_check(&query, err) && fail(err, ERR_NOT_FOUND, "not in the index");
	TEXT_SET(folder->text, sql_text(&query));
	return true;
}

bool index_find_in_tarball(struct index *index, const struct origin *tarball, const char *name,
			   struct located_file *found, struct error *err)
{
	AUTO_SQL query = sql_read(
		index,
		"SELECT " FILE_COLUMNS " FROM members m INDEXED BY members_by_name"
		" JOIN packages p ON p.id = m.package LEFT JOIN elves e USING (package, number)"
		" WHERE m.name = ? AND m.package = ? AND m.parent = 0 ORDER BY m.number DESC",
		SQL_TEXT(name), SQL_INT(tarball->row));

	return rows_first_accepted(&query, NULL, found, err);
}
