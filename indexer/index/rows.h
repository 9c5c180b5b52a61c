/* The columns that several queries return, and their readers. For this folder alone. */
#pragma once

#include "indexer/index/index.h"
#include "indexer/index/sql.h"

/* The tables are called p (packages), m (members) and e (elves). */
#define MEMBER_COLUMNS                                                                             \
	"m.number, m.parent, m.position, m.form, m.offset, m.packed_size, m.mtime, m.digest, m.size"
#define ELF_COLUMNS                                                                                \
	"e.build_id, e.kind, e.debug_grade, e.code_grade, e.bits, e.big_endian, e.relocatable,"    \
	" e.portable_differs, e.machine, e.arch, e.name, e.release, e.resolved, e.kept, e.unsupported"
#define ORIGIN_COLUMNS "p.id, p.size, p.mtime_ns, p.loose, p.uploaded, p.path"
#define FILE_COLUMNS ORIGIN_COLUMNS ", m.name, " MEMBER_COLUMNS ", " ELF_COLUMNS ", p.problem_count"

void row_read_member(struct sql *row, struct member *member);
void row_read_elf(struct sql *row, struct elf_facts *elf);
void row_read_origin(struct sql *row, struct origin *origin);
void row_read_file(struct sql *row, struct located_file *file);

/*
 * The first row of FILE_COLUMNS, or ERR_NOT_FOUND. Unless `accepts`, which may be NULL, passes its
 * origin: the next one that it passes and that is as good for `role`, if there is one.
 */
MUST_CHECK bool rows_best_for_role(struct sql *query, enum role role, origin_filter *accepts,
				   struct located_file *file, struct error *err);

/* The same, for files that have no role. */
MUST_CHECK static inline bool rows_first_accepted(struct sql *query, origin_filter *accepts,
						  struct located_file *file, struct error *err)
{
	return rows_best_for_role(query, ROLE_DEBUGINFO, accepts, file, err);
}
