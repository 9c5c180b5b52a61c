/*
 * Kernels. A module belongs to each vmlinux of its release and CPU, unless it is packaged with
 * another build of that vmlinux and not with this one.
 */
#pragma once

#include "indexer/index/index.h"
#include "inspector/catalog.h"

/* Plain data. As a filter, an empty field matches all, and `arch` may have any spelling. */
struct kernel {
	char release[128];
	struct arch_name arch;
	struct build_id build_id; /* of vmlinux; none if there are only modules */
};
DEFINE_ARRAY(kernel);

bool kernel_matches(const struct kernel *filter, const struct kernel *kernel);

/* Appends an item for each match, in order of release, CPU and build id. */
MUST_CHECK bool index_list_kernels(struct index *index, const struct kernel *filter,
				   struct kernel_array *kernels, struct error *err);

MUST_CHECK bool index_count_modules(struct index *index, const struct kernel *kernel,
				    uint64_t *count, struct error *err);

/* Quicker than to count them. */
MUST_CHECK bool index_has_modules(struct index *index, const struct kernel *kernel, bool *has_any,
				  struct error *err);

/* A build id for which there is full DWARF. Plain data, with no padding. */
struct dwarf_file {
	uint64_t digest; /* changes with the bytes of its debug files, and when an executable comes
			  */
	uint64_t size;
	struct build_id build_id;
	uint8_t unused[7];
};
DEFINE_ARRAY(dwarf_file);

/* Appends a struct dwarf_file for vmlinux, and then for each module. */
MUST_CHECK bool index_list_kernel_files(struct index *index, const struct kernel *kernel,
					struct dwarf_file_array *files, struct error *err);

/*
 * Appends a struct dwarf_file for up to `limit` of the files that belong to no kernel, from those
 * scanned last. `total` gets the number of them all.
 */
MUST_CHECK bool index_list_other_files(struct index *index, uint64_t limit,
				       struct dwarf_file_array *files, uint64_t *total,
				       struct error *err);

/* A number that changes whenever a package is recorded or forgotten. It is quick. */
MUST_CHECK bool index_revision(struct index *index, uint64_t *revision, struct error *err);
