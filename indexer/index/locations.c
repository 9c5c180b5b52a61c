#include "indexer/index/locations.h"

#include "indexer/index/damaged_packages.h"
#include "indexer/index/rows.h"

/* Members further apart in number than this are not neighbours, however small. */
enum {
	NEIGHBOUR_NUMBERS = 2048
};

bool index_find(struct index *index, const struct build_id *id, enum role role,
		origin_filter *accepts, struct located_file *found, struct error *err)
{
	AUTO_SQL query = sql_read(
		index,
		"SELECT " FILE_COLUMNS " FROM elves e JOIN members m USING (package, number)"
		" JOIN packages p ON p.id = e.package"
		" WHERE e.build_id = ?1 AND iif(?2, e.code_grade, e.debug_grade) > 0"
		" ORDER BY p.uploaded, p.uploaded * p.mtime_ns, ?2 AND e.code_grade = ?3,"
		" iif(?2, e.code_grade, e.debug_grade) DESC,"
		" p.problem_count > 0 AND EXISTS (SELECT 1 FROM problems x WHERE x.package = p.id"
		"  AND x.member IN (m.name, '') AND x.reason GLOB '" DAMAGED_SINCE_SCAN "*'),"
		" p.mtime_ns DESC, p.path, e.number",
		SQL_ID(id), SQL_INT(role == ROLE_EXECUTABLE), SQL_INT(CODE_BOOT_IMAGE));

	if (rows_best_for_role(&query, role, accepts, found, err))
		return true;
	if (err->kind == ERR_NOT_FOUND)
		error_set(err, ERR_NOT_FOUND, "no %s for build id %s", role_name(role),
			  build_id_format(id).text);
	return false;
}

bool index_find_parent(struct index *index, const struct located_file *file,
		       struct located_file *parent, struct error *err)
{
	AUTO_SQL query = sql_read(
		index,
		"SELECT " FILE_COLUMNS " FROM packages p JOIN members m ON m.package = p.id"
		" LEFT JOIN elves e USING (package, number) WHERE p.path = ? AND m.number = ? AND m.parent < m.number",
		SQL_TEXT(file->origin.path.text), SQL_INT(file->member.parent));

	return rows_first_accepted(&query, NULL, parent, err);
}

bool index_list_neighbours(struct index *index, const struct located_file *file,
			   struct extraction_array *neighbours, struct error *err)
{
	AUTO_SQL query = sql_read(
		index,
		"SELECT " MEMBER_COLUMNS ", " ELF_COLUMNS
		" FROM elves e JOIN members m USING (package, number)"
		" WHERE e.package = ?1 AND e.number BETWEEN ?2 - ?3 AND ?2 + ?3 AND e.number != ?2 AND m.parent = ?4"
		" AND m.offset >= max(0, ?5 - ?7) AND m.offset + m.packed_size <= ?5 + ?6 + ?7 ORDER BY e.number",
		SQL_INT(file->origin.row), SQL_INT(file->member.number), SQL_INT(NEIGHBOUR_NUMBERS),
		SQL_INT(file->member.parent), SQL_INT(file->member.offset),
		SQL_INT(file->member.packed_size), SQL_INT(EXTRACT_REACH));

	while (sql_next(&query)) {
		struct extraction neighbour = { 0 };
		struct elf_facts elf;

		row_read_member(&query, &neighbour.member);
		row_read_elf(&query, &elf);
		neighbour.member.key_namespace = file->member.key_namespace;
		neighbour.view = view_likely(&elf.identity);
		array_push(neighbours, neighbour);
	}
	return sql_check(&query, err) && array_check(neighbours, err);
}
