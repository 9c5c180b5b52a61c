#include "indexer/index/clean_packages.h"

#include "indexer/index/rows.h"

static uint64_t key_of(const struct origin *package)
{
	const uint64_t parts[] = { package->stamp.size, (uint64_t)package->stamp.mtime_ns,
				   package->loose };

	return hash_bytes(hash_text(0, package->path.text), BYTES_OF(parts));
}

bool index_list_clean_packages(struct index *index, struct key_map *clean, struct error *err)
{
	AUTO_SQL query =
		sql_read(index, "SELECT " ORIGIN_COLUMNS " FROM packages p WHERE recipe IS NULL");
	struct origin package;

	while (sql_next(&query)) {
		row_read_origin(&query, &package);
		if (!key_map_put(clean, key_of(&package), (uint64_t)package.row, err))
			return false;
	}
	return sql_check(&query, err);
}

int64_t clean_packages_find(const struct key_map *clean, const struct origin *package)
{
	const uint64_t *row = key_map_find(clean, key_of(package));

	return row ? (int64_t)*row : 0;
}
