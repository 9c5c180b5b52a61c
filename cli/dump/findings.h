/* All that `relinfo vmcore` finds in a dump. */
#pragma once

#include "cli/dump/crash_report.h"
#include "cli/dump/task_stacks.h"

/* Set `all` and `with_report`, and zero the rest. It must not be moved. */
struct findings {
	bool all, with_report;

	struct kernel_data data;
	struct buffer log;
	struct loaded_modules modules;
	struct task_stacks stacks;
	struct crash_report report;
	struct buffer problems; /* what is missing, a line for each; untrusted */
};

/*
 * It fails if the kernel is unknown or the server fails, but not for what the dump lacks. `dump`
 * and `question` must outlive the findings, which are to be finished in any case.
 */
MUST_CHECK bool findings_gather(struct findings *findings, struct dump *dump,
				struct question *question, char *const *files, size_t file_count,
				struct error *err);
void findings_fini(struct findings *findings);

/* kernel_data_find_vmlinux(); and if the kernel has no build id, a check against the dump. */
MUST_CHECK bool findings_find_vmlinux(struct dump *dump, struct kernel_data *data,
				      struct error *err);
