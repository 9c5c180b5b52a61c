#include "indexer/index/split_units.h"

#include "indexer/index/rows.h"

#define FOLDER_OF(path) "rtrim(" path ", replace(" path ", '/', ''))"
#define PACKAGES_NEAR "SELECT package FROM elves WHERE build_id = ?2"

bool index_find_split_unit(struct index *index, uint64_t dwo_id, const struct build_id *near,
			   origin_filter *accepts, struct located_file *found, struct error *err)
{
	/* clang-format off */
	AUTO_SQL query = sql_read(
		index,
		"SELECT " FILE_COLUMNS " FROM split_units s JOIN members m USING (package, number)"
		" JOIN packages p ON p.id = s.package LEFT JOIN elves e USING (package, number)"
		" WHERE s.dwo_id = ?1 ORDER BY p.uploaded, p.uploaded * p.mtime_ns,"
		" p.id IN (" PACKAGES_NEAR ") DESC,"
		" " FOLDER_OF("p.path") " IN (SELECT " FOLDER_OF("path") " FROM packages"
		"  WHERE id IN (" PACKAGES_NEAR ")) DESC,"
		" p.mtime_ns DESC, p.path, m.number",
		SQL_INT(dwo_id), SQL_ID(near));
	/* clang-format on */

	return rows_first_accepted(&query, accepts, found, err);
}

bool index_split_version(struct index *index, uint64_t *version, struct error *err)
{
	AUTO_SQL query = sql_read(index, "SELECT max(id) FROM split_units");

	return sql_number(&query, version, err);
}
