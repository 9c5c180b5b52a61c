/* The jobs that read source packages and trees. service/sources/ is the other side. */
#pragma once

#include "indexer/debian_source.h"
#include "worker/jobs/worker.h"

/* The head of each. */
struct source_job {
	uint64_t size; /* of what the descriptor holds */
	struct series_choice choice;
	uint8_t unused[6];
};

/* clang-format off */
/*					descriptor	body		result */
job_handler run_dsc_job;	     /* a .dsc				struct debian_part[] */
job_handler run_quilt_series_job;    /* a debian.tar			a series */
job_handler run_single_patch_job;    /* a patch		its name	a series */
job_handler run_patch_inputs_job;    /* a series	a path		see patched_file.h */
job_handler run_patch_job;	     /* a series	the inputs	the text */
job_handler run_kernel_version_job;  /* a Makefile			struct kernel_version */
/* clang-format on */

/* All zeros for a Makefile that is not the one at the top of Linux. */
struct kernel_version {
	uint64_t version, patchlevel, sublevel;
};
