#include "indexer/index/remote_kernels.h"

#include "base/key_map.h"
#include "base/text.h"
#include "indexer/index/remote_rows.h"

/* A build's state is that of its debug packages, if it has any. */
bool index_list_remote_kernels(struct index *index, const struct kernel *filter,
			       struct kernel_status_array *kernels, struct error *err)
{
	/* clang-format off */
	AUTO_SQL query = sql_read(
		index,
		"WITH parts AS (SELECT *, " IS_READ("r") " AS is_read FROM remote_packages r"
		"  WHERE release != '' AND ?1 IN ('', release) AND (listed OR is_read)),"
		" states AS (SELECT *, CASE WHEN NOT is_read THEN ?2 WHEN dropped_at AND kept ISNULL"
		"  THEN ?3 ELSE ?4 END AS state FROM parts)"
		" SELECT build, release, arch, max(kernel_id), iif(max(wanted_at > 0 AND NOT is_read), ?5,"
		"  coalesce(max(state) FILTER (WHERE role = 0), max(state))),"
		" total(size * is_read), total(size * (is_read OR wanted_at > 0))"
		" FROM states GROUP BY build ORDER BY max(kernel_id) DESC",
		SQL_TEXT(filter->release), SQL_INT(KERNEL_LISTED), SQL_INT(KERNEL_GONE),
		SQL_INT(KERNEL_READY), SQL_INT(KERNEL_FETCHING));
	/* clang-format on */

	while (sql_next(&query)) {
		struct kernel_status status = { .build = hash_text(0, sql_text(&query)) };
		struct kernel *kernel = &status.kernel;

		TEXT_SET(kernel->release, sql_text(&query));
		TEXT_SET(kernel->arch.text, sql_text(&query));
		build_id_from_bytes(sql_blob(&query), &kernel->build_id);
		status.state = (enum kernel_state)sql_int(&query);
		status.done = (uint64_t)sql_int(&query);
		status.total = (uint64_t)sql_int(&query);
		if (kernel_matches(filter, kernel))
			array_push(kernels, status);
	}
	return sql_check(&query, err) && array_check(kernels, err);
}
