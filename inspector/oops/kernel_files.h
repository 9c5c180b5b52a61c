/* Finds the vmlinux or module that each entry of a log means, for the length of one question. */
#pragma once

#include "inspector/addresses/resolver.h"
#include "inspector/oops/kernel_log.h"
#include "inspector/query.h"

struct kernel_file {
	struct resolver resolver; /* its file is NULL if `missing` says why */
	struct error missing;
	bool assumed; /* no release ties it to the log: it is only the sole file of its name */

	/* What was asked for. */
	char module[64];
	struct build_id module_id;
	struct logged_kernel kernel;
};

/* A zeroed struct is empty. */
struct kernel_files {
	struct catalog *catalog;
	struct file_filter given;       /* by the parameters; `near` is the kernel */
	const struct identity *witness; /* a module that the log names by build id, or NULL */
	ARRAY(struct kernel_file) known;
};

/* Reads the parameters `release`, `kernel` and `arch`. */
MUST_CHECK bool kernel_files_init(struct kernel_files *files, const struct query *query,
				  const struct kernel_log *log, struct error *err);
void kernel_files_fini(struct kernel_files *files);

/* The release to use for what this kernel printed; it may be empty. */
const char *kernel_files_release(const struct kernel_files *files,
				 const struct logged_kernel *kernel);

/* *file is good until the next call. A file that is not there is no failure. */
MUST_CHECK bool kernel_files_find(struct kernel_files *files, const struct log_entry *entry,
				  struct kernel_file **file, struct error *err);
