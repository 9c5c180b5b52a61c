#include "indexer/index/files.h"

#include "indexer/index/rows.h"

/* A build tree has vmlinux at its top. The rtrim() leaves the folder of a path. */
#define IS_IN_BUILD_TREE                                                                           \
	"EXISTS (SELECT 1 FROM elves k CROSS JOIN packages top ON top.id = k.package"              \
	" CROSS JOIN packages p ON p.id = e.package WHERE k.build_id = ?2 AND NOT k.relocatable"   \
	" AND top.loose AND p.loose AND NOT top.uploaded"                                          \
	" AND instr(p.path, rtrim(top.path, replace(top.path, '/', ''))) = 1)"

#define SELECT_FILES(condition)                                                                    \
	"SELECT e.package IN (SELECT package FROM elves WHERE build_id = ?2) OR " IS_IN_BUILD_TREE \
	", " ELF_COLUMNS " FROM elves e WHERE " condition                                          \
	" ORDER BY 1 DESC, e.build_id, e.code_grade DESC"

bool index_find_files(struct index *index, const struct file_filter *filter,
		      struct identity_array *identities, struct error *err)
{
	AUTO_SQL query = sql_read(
		index,
		*filter->name
			? SELECT_FILES(
				  "replace(e.name, '-', '_') = replace(?1, '-', '_') AND 1 << e.kind & ?3")
			: SELECT_FILES("e.release = ?1 AND e.release != '' AND 1 << e.kind & ?3"),
		SQL_TEXT(*filter->name ? filter->name : filter->release), SQL_ID(&filter->near),
		SQL_INT(filter->kinds ? filter->kinds : UINT32_MAX));
	struct build_id last = { 0 };
	bool found_near = false;

	while (sql_next(&query)) {
		bool is_near = sql_int(&query);
		struct elf_facts elf;

		row_read_elf(&query, &elf);
		if (found_near && !is_near)
			break;
		if (build_id_equal(&last, &elf.identity.build_id) ||
		    !file_filter_matches(filter, &elf.identity))
			continue;
		found_near = is_near;
		last = elf.identity.build_id;
		array_push(identities, elf.identity);
	}
	return sql_check(&query, err) && array_check(identities, err);
}
