#include "indexer/index/kernels.h"

#include "base/text.h"
#include "indexer/digest.h"
#include "indexer/index/kernel_rows.h"

bool kernel_matches(const struct kernel *filter, const struct kernel *kernel)
{
	return (!*filter->release || text_equal(filter->release, kernel->release)) &&
	       (!*filter->arch.text || arch_name_matches(kernel->arch.text, filter->arch.text)) &&
	       (!filter->build_id.size || build_id_equal(&filter->build_id, &kernel->build_id));
}

/* Moves on to the next release and CPU, in one seek. At the end the release is empty. */
static bool step_to_next(struct index *index, struct kernel *place, struct error *err)
{
	AUTO_SQL query = sql_read(index,
				  "SELECT release, arch FROM elves WHERE release != ''"
				  " AND (release, arch) >= (?1, ?2 || char(1))"
				  " ORDER BY release, arch LIMIT 1",
				  SQL_TEXT(place->release), SQL_TEXT(place->arch.text));
	struct kernel next = { 0 };

	if (sql_next(&query)) {
		TEXT_SET(next.release, sql_text(&query));
		TEXT_SET(next.arch.text, sql_text(&query));
	}
	/* Only a name too long for us, in an index that we did not write, could hold us up. */
	if ((strcmp(next.release, place->release) ?: strcmp(next.arch.text, place->arch.text)) <= 0)
		*next.release = 0;
	*place = next;
	return sql_check(&query, err);
}

static bool list_builds(struct index *index, const struct kernel *filter,
			const struct kernel *place, struct kernel_array *kernels, struct error *err)
{
	AUTO_SQL query = sql_read(index,
				  "SELECT DISTINCT build_id FROM elves e WHERE " HAS_RELEASE(
					  "e") " AND arch = ?2 AND kind = 2 ORDER BY +build_id",
				  SQL_TEXT(place->release), SQL_TEXT(place->arch.text));
	struct kernel kernel = *place;

	while (sql_next(&query))
		if (build_id_from_bytes(sql_blob(&query), &kernel.build_id) &&
		    kernel_matches(filter, &kernel))
			array_push(kernels, kernel);
	if (!kernel.build_id.size && kernel_matches(filter, &kernel))
		array_push(kernels, kernel);
	return sql_check(&query, err);
}

bool index_list_kernels(struct index *index, const struct kernel *filter,
			struct kernel_array *kernels, struct error *err)
{
	struct kernel place = { 0 };

	memcpy(place.release, filter->release, sizeof place.release);
	while (step_to_next(index, &place, err)) {
		if (!*place.release ||
		    (*filter->release && !text_equal(filter->release, place.release)))
			return array_check(kernels, err);
		if (!list_builds(index, filter, &place, kernels, err))
			break;
	}
	return false;
}

#define OF_KERNEL HAS_RELEASE("e") " AND e.arch = ?2 AND " BELONGS_TO_BUILD

bool index_count_modules(struct index *index, const struct kernel *kernel, uint64_t *count,
			 struct error *err)
{
	AUTO_SQL query = sql_read(
		index,
		"SELECT count(DISTINCT e.build_id) FROM elves e WHERE e.kind = 1 AND " OF_KERNEL,
		SQL_KERNEL(kernel));

	return sql_number(&query, count, err);
}

bool index_has_modules(struct index *index, const struct kernel *kernel, bool *has_any,
		       struct error *err)
{
	AUTO_SQL query =
		sql_read(index, "SELECT 1 FROM elves e WHERE e.kind = 1 AND " OF_KERNEL " LIMIT 1",
			 SQL_KERNEL(kernel));

	*has_any = sql_next(&query);
	return sql_check(&query, err);
}

/* Digests lose their high bits, so the sum cannot overflow. An executable may rename a file. */
#define SELECT_DEBUG_FILES                                                                          \
	"SELECT d.build_id, sum(DISTINCT m.digest & 0xffffffffffff) + (max(d.code_grade) OR EXISTS" \
	" (SELECT 1 FROM elves t WHERE t.build_id = d.build_id AND t.code_grade)), max(m.size)"     \
	" FROM elves d CROSS JOIN members m USING (package, number) WHERE d.debug_grade = 2"

static bool read_debug_files(struct sql *query, struct dwarf_file_array *files, struct error *err)
{
	while (sql_next(query)) {
		struct dwarf_file file = { 0 };

		build_id_from_bytes(sql_blob(query), &file.build_id);
		file.digest = (uint64_t)sql_int(query);
		file.size = (uint64_t)sql_int(query);
		array_push(files, file);
	}
	return sql_check(query, err) && array_check(files, err);
}

bool index_list_kernel_files(struct index *index, const struct kernel *kernel,
			     struct dwarf_file_array *files, struct error *err)
{
	/* In the order of their packages, which is the cheapest one to extract them in. */
	AUTO_SQL query = sql_read(
		index,
		SELECT_DEBUG_FILES
		" AND d.build_id IN (SELECT e.build_id FROM elves e WHERE " OF_KERNEL ")"
		" GROUP BY d.build_id ORDER BY d.build_id != ?3, min(d.package << 32 | d.number)",
		SQL_KERNEL(kernel));

	return read_debug_files(&query, files, err);
}

#define OF_NO_KERNEL                                                                               \
	"d.release = '' AND NOT EXISTS (SELECT 1 FROM elves t"                                     \
	" WHERE t.build_id = d.build_id AND +t.release != '')"

bool index_list_other_files(struct index *index, uint64_t limit, struct dwarf_file_array *files,
			    uint64_t *total, struct error *err)
{
	AUTO_SQL count = sql_read(index, "SELECT count(DISTINCT +d.build_id) FROM elves d"
					 " WHERE d.debug_grade = 2 AND " OF_NO_KERNEL);
	AUTO_SQL query = sql_read(
		index,
		SELECT_DEBUG_FILES
		" AND d.build_id IN (SELECT d.build_id FROM elves d WHERE d.debug_grade = 2"
		" AND " OF_NO_KERNEL " ORDER BY d.package DESC, d.number DESC LIMIT ?)"
		" GROUP BY d.build_id ORDER BY max(d.package) DESC, min(d.number)",
		SQL_INT(limit));

	return sql_number(&count, total, err) && read_debug_files(&query, files, err);
}

bool index_revision(struct index *index, uint64_t *revision, struct error *err)
{
	/* A package that is recorded becomes the last; one that is forgotten changes the totals. */
	AUTO_SQL query = sql_read(
		index, "SELECT format('%d %d %d %d %s', packages, loose_files, elves, problems,"
		       " (SELECT format('%d %d %d %s', id, size, mtime_ns, path)"
		       "  FROM packages ORDER BY id DESC LIMIT 1)) FROM totals");

	*revision = sql_next(&query) ? content_of_bytes(sql_blob(&query)).digest : 0;
	return sql_check(&query, err);
}
