/* Scans one package or loose file: has a worker read it, then logs and records what that found. */
#pragma once

#include "indexer/index/packages.h"
#include "service/scan/context.h"

struct file_scan {
	const struct origin *origin;
	enum lane lane;
	/* Told the share done now and then. It may be NULL. */
	void (*progress)(struct file_scan *self, double share);

	/* For a package that is being fetched, and NULL for any other. These two are borrowed. */
	const struct region *contents;
	struct byte_supplier *supplier; /* NULL if they are whole */
	/* Must succeed before anything is recorded. */
	bool (*confirm)(struct file_scan *self, struct bytes records, struct error *err);

	/* Results. */
	uint64_t elf_count, split_unit_count, problem_count;
	uint64_t warning_count; /* problems that leave a file served, if not wholly relocated */
};

bool scan_file_is_in_keep_dir(const struct scan_context *scan, const char *path);

/* The file at `path`, which has no symbolic links, as this process would record it. */
void scan_file_describe(const struct scan_context *scan, const char *path, struct stamp stamp,
			struct origin *origin);

/* Stands for this process's limits; see index/packages.h. */
int64_t scan_file_recipe(const struct scan_context *scan, const struct origin *origin);

/* Sets *row as index_find_current() does, for this process's limits. */
MUST_CHECK bool scan_file_find_current(const struct scan_context *scan, const struct origin *origin,
				       int64_t *row, struct error *err);

/* A package this large may hold several xz blocks, so it gets every core. */
static inline bool scan_file_is_large(struct stamp stamp)
{
	return stamp.size >= 16 * MIB;
}

/*
 * A file that cannot be read is recorded as a problem, and that is success. Failure means that
 * it must be scanned again: it changed meanwhile, we are stopping, the index cannot be written, or
 * there is a shortage, which is listed as its problem until then.
 */
MUST_CHECK bool scan_file_run(struct scan_context *scan, struct file_scan *file, struct error *err);

/* The same, unless the file has been recorded by now, or another thread is at it: then it waits. */
MUST_CHECK bool scan_file_run_once(struct scan_context *scan, struct file_scan *file,
				   struct error *err);
