/* The job that reads what a repository sends, apart from the contents of packages. */
#pragma once

#include "indexer/listing.h"
#include "worker/jobs/worker.h"

/* The descriptor is the file. The body is the globs of the selection, with a NUL after each. */
job_handler run_listing_job;

/* What the file is, and so what the result is. */
enum listing_input {
	INPUT_RELEASE,    /* struct release_facts, then struct index_file[] */
	INPUT_REPOMD,     /* the same */
	INPUT_APT_INDEX,  /* struct listing_entry, as listing_write() writes each */
	INPUT_PRIMARY,    /* the same */
	INPUT_MIRRORS,    /* see yum_read_mirrors() */
	INPUT_KEYS,       /* a keyring for gpgv */
	INPUT_SIGNED_RPM, /* the offset and size of what is signed, as uint64_t, then the signature
			   */
};

struct listing_job {
	uint64_t input; /* enum listing_input */
	uint64_t size;
	struct listing_choice choice;
};
