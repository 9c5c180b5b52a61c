/*
 * Finds the file for a build id, the way that every question must: a miss is final only when it can
 * be. It looks in the index, then in the packages that declare the id but wait to be scanned, then
 * in the repositories, and then upstream.
 */
#pragma once

#include "indexer/index/file_pair.h"
#include "service/repository/demand.h"

/* All of it is borrowed. Any thread may use it. */
struct file_locator {
	struct index *index;
	struct scan_context *scan;
	struct federation *federation;
	struct fetcher *fetcher;
};

struct lookup {
	const struct build_id *id;
	enum role role;
	bool may_block; /* else it fails with ERR_WOULD_BLOCK where it would have to wait */
	bool local_only;
	const struct relay_source *asker; /* if that may be another server, and so part of a loop */
	bool is_out_of_reach;             /* private */
};

/*
 * Clients remember ERR_NOT_FOUND, so during the first scan a miss waits, or is ERR_BUSY. So does a
 * file whose package has changed or gone, unless the store has it; and a file without DWARF, or
 * from a boot image, while a scan is held up.
 */
MUST_CHECK bool locate(const struct file_locator *locator, struct lookup lookup,
		       struct located_file *found, struct error *err);

/* Finds at least one file of the pair, as locate() would. It blocks. */
MUST_CHECK bool locate_pair(const struct file_locator *locator, const struct build_id *id,
			    struct file_pair *pair, struct error *err);
