/* What libkdumpfile does not tell of a dump's file: its form, its CPU, and where it is cut off. */
#pragma once

#include "base/workspace.h"
#include "elf/arch.h"

enum {
	PAGE_SIZE_MIN = 4096,
	PAGE_SIZE_MAX = 256 << 10, /* libkdumpfile refuses what is larger */
};

enum dump_form {
	DUMP_NONE,
	DUMP_ELF, /* any core, a process's too */
	DUMP_KDUMP,
	DUMP_FLATTENED,
};

enum dump_form dump_file_form(struct region file);

/* Whether `path` is a regular file that holds a kernel's dump. */
bool dump_file_is_at(const char *path);

/* Writes the file that a flattened one stands for. `is_whole` says if that had its end mark. */
MUST_CHECK bool dump_file_rearrange(struct region flattened, int out, bool *is_whole,
				    struct error *err);

/* Memory that the headers promise and the file lacks. */
struct lost_range {
	uint64_t physical, virtual, size;
};
DEFINE_ARRAY(lost_range);

/* Gives the CPU of an ELF core, and appends what is lost. */
MUST_CHECK bool dump_file_check_elf(struct region file, struct arch_name *arch,
				    struct lost_range_array *lost, struct error *err);

struct kdump_header {
	struct arch_name arch; /* which may be nonsense */
	bool big_endian;
	uint64_t page_size;   /* of the file; QEMU may take a larger one than the kernel's */
	uint64_t descriptors; /* where those of the pages start */
};

MUST_CHECK bool dump_file_kdump_header(struct region file, struct kdump_header *header,
				       struct error *err);

/*
 * Sets *kept to how many of the file's `pages` come before those that are cut off. It fails if one
 * claims more bytes than a page has, for which libkdumpfile 0.5.1 would overrun its buffer.
 */
MUST_CHECK bool dump_file_check_kdump(struct region file, const struct kdump_header *header,
				      uint64_t pages, uint64_t *kept, struct error *err);
