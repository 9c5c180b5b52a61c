/* What libkdumpfile does not tell of a dump's file: its form, its CPU, and where it is cut off. */
#pragma once

#include "base/workspace.h"
#include "elf/arch.h"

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

/* The CPU that a kdump header names, which may be nonsense. */
struct arch_name dump_file_kdump_arch(struct region file);

/* How many of a kdump file's `pages` come before the first that is cut off. */
uint64_t dump_file_kdump_pages(struct region file, uint64_t pages, uint64_t page_size,
			       bool big_endian);
