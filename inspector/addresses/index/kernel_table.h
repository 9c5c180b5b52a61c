/* The part of an address index that tells the build of a vmlinux or a module: its code and banner.
 */
#pragma once

#include "inspector/debug_file.h"
#include "inspector/packed/blocks.h"

/* Writes nothing for any other file, or for a debug file that was split from its code. */
MUST_CHECK bool kernel_table_write(const struct debug_file *file, ZSTD_CCtx *zstd,
				   struct buffer *out, struct error *err);

struct kernel_table {
	const char *banner; /* or NULL */
	bool in_tree;

	/* The rest is private. */
	struct debug_file *file;
	struct packed_table sections;
	struct packed_blocks code;
};

/* The file owns it. NULL unless the file is an index that has this part. */
struct kernel_table *kernel_table_of(struct debug_file *file);

/*
 * Gives `size` bytes from `offset` in the section, 0 outside it, and what
 * kernel_image_mark_patched() says of them. False if the table lacks that section.
 */
MUST_CHECK bool kernel_table_read(struct kernel_table *table, const struct elf_section *section,
				  uint64_t offset, size_t size, uint8_t *bytes, bool *is_fixed);
