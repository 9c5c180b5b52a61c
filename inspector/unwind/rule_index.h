/*
 * The part of an address index that unwinds a vmlinux or a module: its ORC table, and .debug_frame
 * for the functions that ORC leaves out.
 */
#pragma once

#include "inspector/debug_file.h"
#include "inspector/unwind/packed_rules.h"

/* Writes nothing for another kind of file, or if unwinding needs more than those two. */
MUST_CHECK bool rule_index_write(struct debug_file *file, struct catalog *catalog, ZSTD_CCtx *zstd,
				 struct buffer *out, struct error *err);

struct rule_index {
	bool has_orc;
	struct packed_rules orc, debug_frame;
};

/* The file owns it. It is NULL unless the file is an index that has this part. */
MUST_CHECK bool rule_index_of(struct debug_file *file, struct rule_index **out, struct error *err);
