/* Finds the vmlinux or module that each entry of a log means, for the length of one question. */
#pragma once

#include "inspector/oops/build_choice.h"
#include "inspector/query.h"

/* A zeroed struct is empty. */
struct kernel_files {
	struct catalog *catalog;
	const struct kernel_log *log;
	struct file_filter given;       /* by the parameters; `near` is the kernel */
	const struct identity *witness; /* a module that the log names by build id, or NULL */
	ARRAY(struct named_file) named;
	struct uint32_array file_of_entry;
};

/* Reads the parameters `release`, `kernel` and `arch`. `log` must outlive `files`. */
MUST_CHECK bool kernel_files_init(struct kernel_files *files, const struct query *query,
				  const struct kernel_log *log, struct error *err);
void kernel_files_fini(struct kernel_files *files);

/* The release to use for what this kernel printed; it may be empty. */
const char *kernel_files_release(const struct kernel_files *files,
				 const struct logged_kernel *kernel);

struct kernel_file {
	struct build *build; /* which `files` owns, and is open; or NULL if `missing` says why */
	struct error missing;
	const struct file_filter *sought; /* which `files` owns */
	struct build_choice choice;       /* without a build: those that fit equally well, if any */
};

/* `entry` is one of the log's own. A file that is not there is no failure. */
MUST_CHECK bool kernel_files_find(struct kernel_files *files, const struct log_entry *entry,
				  struct kernel_file *file, struct error *err);

/* Warns of each reason to think that `build` is not the one that printed `entry`. */
MUST_CHECK bool kernel_files_warn(struct kernel_files *files, const struct log_entry *entry,
				  const struct build *build, cJSON *result, struct error *err);
