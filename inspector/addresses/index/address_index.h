/*
 * The address index of a file: all that questions about its addresses need, so that they are
 * answered without its DWARF. It is its format's number and then its parts, which are read where
 * they lie. Opening it reads only their heads, and any bytes are safe to read.
 *
 * Tables are packed to the bit. Names and code are in zstd blocks, each unpacked on first use. A
 * kernel file's index also has its ORC, and .debug_frame where that has no rule; for .sframe,
 * .eh_frame, or ORC that only the executable has, the unwinder opens the files.
 */
#pragma once

#include <zstd.h>

#include "inspector/file_index.h"

/* Raise it with any change to the layout of a part, or to what the DWARF or symbols are read as. */
enum {
	ADDRESS_INDEX_FORMAT = 1
};

enum address_index_part {
	PART_FUNCTIONS, /* symbol_table.c */
	PART_DATA,      /* the same */
	PART_FRAMES,    /* frame_rows.h */
	PART_KERNEL,    /* kernel_table.c */
	PART_UNWIND,    /* unwind/rule_index.c */
	PART_COUNT,
};

struct address_index {
	struct bytes parts[PART_COUNT];
	ZSTD_DCtx *zstd; /* for the readers of all parts */
};

/* The file owns it. It is NULL if `file` is the real one. */
MUST_CHECK bool address_index_of(struct debug_file *file, struct address_index **out,
				 struct error *err);

/* For the reader of a part that is malformed: see file_index_reject(). It is false. */
bool address_index_reject(struct debug_file *file, struct error *err);
