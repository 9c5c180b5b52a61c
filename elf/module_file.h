/* Reading a module, kernel or other file whole, without the compression or boot image around it. */
#pragma once

#include "base/spool.h"
#include "base/workspace.h"

#define RAW_KERNEL_REASON "the kernel in this boot image is not an ELF file; use its vmlinux"

/* The length of the .xz, .zst, .gz or the like that ends `name`, or 0. */
size_t module_file_suffix_length(const char *name);

/* Whether `name` is that of a compressed module, such as a.ko.xz. */
bool module_file_is_named_compressed(const char *name);

/*
 * Replaces the contents of `out` with all of `in`, and seals it. If `may_be_packed`, the bytes
 * themselves decide whether they are. `size` is what `in` is expected to hold. A boot image with no
 * ELF file that we can reach is ERR_UNSUPPORTED. After any failure, `out` has what was unpacked;
 * after that one, sealed.
 */
MUST_CHECK bool module_file_load(struct reader *in, uint64_t size, bool may_be_packed,
				 const struct limits *limits, struct spool *out, struct error *err);
