#include "indexer/index/remote_needs.h"

#include "indexer/index/remote_rows.h"

#define IS_UNREAD "r.listed AND p.id ISNULL"

static bool read_needs(struct sql *query, const char *arch, struct remote_package_array *needs,
		       struct error *err)
{
	for (struct remote_package package; sql_next(query);) {
		row_read_remote(query, &package);
		if (!*arch || arch_name_matches(package.arch.text, arch))
			array_push(needs, package);
	}
	return sql_check(query, err) && array_check(needs, err);
}

/*
 * A package that holds the id leads to its build. Of that, the packages of the right role are taken
 * unless they are known to lack the id; or else the holder itself. One build is enough.
 */
bool index_needs_for_id(struct index *index, const struct build_id *id, enum role role,
			struct remote_package_array *needs, struct error *err)
{
	/* clang-format off */
	AUTO_SQL query = sql_read(
		index,
		"WITH holders AS (SELECT id, build FROM remote_ids JOIN remote_packages ON id = package"
		"  WHERE hash = ?1),"
		" options AS (SELECT id, build, failures, (role = 0) = ?2 AS fits FROM remote_packages r"
		"  WHERE build IN (SELECT build FROM holders) AND listed AND role != 4"
		"  AND NOT " IS_READ("r")
		"  AND (id IN (SELECT id FROM holders) OR ((role = 0) = ?2 AND NOT has_ids)))"
		SELECT_REMOTE " WHERE r.id IN (SELECT id FROM options WHERE (build, fits) ="
		"  (SELECT build, fits FROM options ORDER BY fits DESC, failures, id DESC LIMIT 1))",
		SQL_INT(listing_id_hash(id)), SQL_INT(role == ROLE_DEBUGINFO));
	/* clang-format on */

	return read_needs(&query, "", needs, err);
}

/* clang-format off */
#define DEBUG_PACKAGES_OF_BUILD \
	"SELECT 1 FROM remote_packages d WHERE d.build = r.build AND d.role = 0"

/* Its debug packages are all read; or the operator has this very kernel in a folder. */
#define BUILD_IS_SERVED \
	"((EXISTS (" DEBUG_PACKAGES_OF_BUILD " AND " IS_READ("d") ")" \
	"  AND NOT EXISTS (" DEBUG_PACKAGES_OF_BUILD " AND d.listed AND NOT " IS_READ("d") "))" \
	" OR EXISTS (SELECT 1 FROM elves e JOIN packages l ON l.id = e.package" \
	"  WHERE e.release = r.release AND e.release != '' AND e.arch = r.arch AND e.kind = 2" \
	"  AND e.debug_grade = 2 AND l.path GLOB '/*' AND NOT l.uploaded" \
	"  AND r.kernel_id IN (x'', e.build_id)))"
/* clang-format on */

bool index_needs_for_release(struct index *index, const char *release, const char *arch,
			     bool with_wanted, struct remote_package_array *needs,
			     struct error *err)
{
	AUTO_SQL query =
		sql_read(index,
			 SELECT_REMOTE " WHERE r.release = ? AND r.release != '' AND " IS_UNREAD
				       " AND ((? AND r.wanted_at > 0) OR NOT " BUILD_IS_SERVED ")"
				       " ORDER BY r.role",
			 SQL_TEXT(release), SQL_INT(with_wanted));

	return read_needs(&query, arch, needs, err);
}

/* A version up to its last dash. */
#define UPSTREAM(version) "rtrim(" version ", replace(" version ", '-', ''))"

/* All Debian revisions of a version share its orig tarballs. */
bool index_needs_for_sources(struct index *index, const struct build_id *id,
			     struct remote_package_array *needs, struct error *err)
{
	AUTO_SQL query = sql_read(
		index,
		SELECT_REMOTE
		" WHERE " IS_UNREAD " AND r.id IN (SELECT s.id FROM elves e"
		" CROSS JOIN provenance v ON v.package = e.package CROSS JOIN remote_packages s"
		" WHERE e.build_id = ? AND s.role = 4 AND s.source = v.source AND s.arch IN ('all', e.arch)"
		" AND (s.source_version = v.version OR (s.name GLOB '*.orig[.-]*'"
		"  AND " UPSTREAM("s.source_version") " = " UPSTREAM("v.version") ")))",
		SQL_ID(id));

	return read_needs(&query, "", needs, err);
}

#define NEWEST_FIRST "r.release COLLATE version DESC, r.version COLLATE version DESC"

/* clang-format off */
/* The unread packages of the newest ?1 kernels of each flavour. */
#define PREFETCH_IDS \
	"SELECT id FROM remote_packages r WHERE ?1 AND build IN (SELECT build FROM (SELECT build," \
	"  dense_rank() OVER (PARTITION BY flavour, arch ORDER BY " NEWEST_FIRST ") AS place" \
	"  FROM remote_packages r WHERE ?1 AND release != '' AND listed AND role = 0)" \
	"  WHERE place <= ?1)" \
	" AND listed AND NOT " IS_READ("r") " AND (role != 0 OR NOT " BUILD_IS_SERVED ")"

/* The ids of QUEUE_UNASKED, for the parameters of SQL_POLICY. */
#define UNASKED_IDS PREFETCH_IDS \
	" UNION SELECT r.id FROM remote_packages r CROSS JOIN packages p ON p.path = r.path" \
	" WHERE r.path NOTNULL AND ((?2 AND kept ISNULL AND NOT dropped_at)" \
	"  OR (p.recipe != ?3 AND (kept NOTNULL OR NOT dropped_at)))"

/* Those that have failed so often that no miss waits for them are still tried. */
#define UNLEARNED_IDS \
	"SELECT id FROM remote_packages WHERE ids_pending" \
	" UNION SELECT id FROM remote_packages INDEXED BY remote_failed" \
	" WHERE failure != '' AND " IDS_ARE_PENDING
/* clang-format on */

#define SQL_POLICY(policy)                                                                         \
	SQL_INT((policy)->prefetch), SQL_INT((policy)->keeps), SQL_INT((policy)->recipe)

#define IS_DUE " AND r.retry_at <= unixepoch()"

/* Each try may cost a whole download, so for work that nobody awaits the delay grows to 18 hours.
 */
#define IS_DUE_UNAWAITED                                                                           \
	" AND r.retry_at + iif(r.failures > 10 AND NOT r.ids_pending, 1 << min(r.failures, 16), 0) <= unixepoch()"

static struct sql list_queue(struct index *index, enum fetch_queue queue,
			     const struct upkeep_policy *policy)
{
	if (queue == QUEUE_WANTED)
		return sql_read(index, SELECT_REMOTE " WHERE r.wanted_at > 0" IS_DUE
						     " ORDER BY r.wanted_at, r.role");
	if (queue == QUEUE_UNASKED)
		return sql_read(index,
				SELECT_REMOTE " WHERE r.id IN (" UNASKED_IDS ")" IS_DUE_UNAWAITED
					      " ORDER BY r.failures, " NEWEST_FIRST ", r.role",
				SQL_POLICY(policy));
	return sql_read(index,
			SELECT_REMOTE " WHERE r.id IN (" UNLEARNED_IDS ")" IS_DUE_UNAWAITED
				      " ORDER BY r.failures, NOT EXISTS (" DEBUG_PACKAGES_OF_BUILD
				      " AND d.listed), " NEWEST_FIRST ", r.role");
}

bool index_next_to_fetch(struct index *index, enum fetch_queue queue,
			 const struct upkeep_policy *policy,
			 bool (*accepts)(void *context, const struct remote_package *),
			 void *context, struct remote_package *found, struct error *err)
{
	AUTO_SQL query = list_queue(index, queue, policy);

	while (sql_next(&query)) {
		row_read_remote(&query, found);
		if (accepts(context, found))
			return true;
	}
	return sql_check(&query, err) && fail(err, ERR_NOT_FOUND, "no package is due");
}

bool index_remote_totals(struct index *index, const struct upkeep_policy *policy,
			 struct remote_totals *totals, struct error *err)
{
	AUTO_SQL query = sql_read(index,
				  "SELECT (SELECT total(packages) FROM repositories),"
				  " (SELECT count(*) FROM remote_packages WHERE wanted_at > 0),"
				  " (SELECT count(*) FROM remote_packages WHERE id IN (" UNASKED_IDS
				  ") AND failure = ''),"
				  " (SELECT count(*) FROM remote_packages WHERE ids_pending)",
				  SQL_POLICY(policy));

	*totals = (struct remote_totals){ 0 };
	if (sql_next(&query)) {
		totals->listed = (uint64_t)sql_int(&query);
		totals->wanted = (uint64_t)sql_int(&query);
		totals->unasked = (uint64_t)sql_int(&query);
		totals->unlearned = (uint64_t)sql_int(&query);
	}
	return sql_check(&query, err);
}

#define HAS_UNTOLD_IDS                                                                             \
	"role = 0 AND NOT has_ids AND NOT EXISTS (SELECT 1 FROM remote_packages s WHERE s.build = r.build AND s.has_ids)"

bool index_expects_ids(struct index *index, const struct upkeep_policy *policy)
{
	/* clang-format off */
	AUTO_SQL query = sql_read(
		index,
		"SELECT 1 FROM remote_packages WHERE ids_pending"
		" UNION ALL SELECT 1 FROM remote_packages r WHERE wanted_at > 0 AND " HAS_UNTOLD_IDS
		" UNION ALL SELECT 1 FROM remote_packages r INDEXED BY remote_by_release"
		" WHERE ?1 AND release != '' AND failure = ''"
		/* So the costly list is not made unless a row gets that far. */
		" AND iif(" HAS_UNTOLD_IDS ", id IN (" PREFETCH_IDS "), 0) LIMIT 1",
		SQL_INT(policy->prefetch));
	/* clang-format on */
	struct error ignored;

	return sql_next(&query) || !sql_check(&query, &ignored);
}
