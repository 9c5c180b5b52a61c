/* The table of files in an rpm's header. */
#pragma once

#include "indexer/package/rpm.h"

struct rpm_file {
	const char *dir;  /* ends in a slash, or is empty in a source rpm */
	const char *base; /* borrowed from the header, as is `dir` */
	uint64_t size;
	uint32_t mode, mtime, device, inode;
	bool ghost; /* owned by the package, but not in its payload */
	/* The number of the file that has its bytes in the payload: the last of its hard links. */
	uint32_t holder;
};
DEFINE_ARRAY(rpm_file);

/* Appends an item for each, in the header's order, to the empty array `files`. */
MUST_CHECK bool rpm_list_files(const struct rpm_header *header, struct rpm_file_array *files,
			       struct error *err);
