/* The columns that several queries return, and their readers. For this folder alone. */
#pragma once

#include "indexer/index/origins.h"
#include "indexer/index/sql.h"

/* The tables are called p (packages), m (members) and e (elves). */
#define MEMBER_COLUMNS                                                                             \
	"m.number, m.parent, m.position, m.form, m.offset, m.packed_size, m.mtime, m.digest, m.size"
#define ELF_COLUMNS                                                                                \
	"e.build_id, e.kind, e.debug_grade, e.code_grade, e.bits, e.big_endian, e.relocatable,"    \
	" e.portable_differs, e.machine, e.arch, e.name, e.release, e.resolved, e.kept, e.unsupported"
#define ORIGIN_COLUMNS                                                                             \
	"p.id, p.size, p.mtime_ns, p.loose, p.uploaded, p.path, m.name, " MEMBER_COLUMNS           \
	", " ELF_COLUMNS

void row_read_member(struct sql *row, struct member *member);
void row_read_elf(struct sql *row, struct elf_facts *elf);
void row_read_origin(struct sql *row, struct origin *origin);

/* The first row of ORIGIN_COLUMNS whose package is still as it was scanned, or ERR_NOT_FOUND. */
MUST_CHECK bool rows_first_current(struct sql *query, struct origin *origin, struct error *err);
