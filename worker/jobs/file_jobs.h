/* The jobs that read packages and make store entries. pool/file_client.h is the other side. */
#pragma once

#include "indexer/store/extraction.h"
#include "worker/arriving_protocol.h"
#include "worker/jobs/worker.h"

/* clang-format off */
/*				head			body			descriptor */
job_handler run_scan_job;    /* struct scan_job		path			the package */
job_handler run_extract_job; /* struct extract_job	struct extraction[]	the container */
job_handler run_convert_job; /* struct convert_job	see enum conversion	the source entry */
job_handler run_declared_ids_job; /* its size; the result is struct build_id[]	the package */

/* In a scan, the body of each, and the job's result, holds the records made since the last. */
enum {
	ASK_WANTED = ASK_BYTES + 1,	/* struct store_key; the answer is a uint8_t */
	TELL_PREPARED,			/* struct store_key, and the entry's descriptor */
	TELL_PROGRESS,			/* a double */
};
/* clang-format on */

/* In both, file_client.h sets `is_arriving`. */
struct scan_job {
	uint64_t size;
	uint64_t is_arriving;
	int64_t mtime;
	uint64_t key_namespace;
	uint64_t plain_budget; /* for this and the next two, see struct scan_input */
	uint16_t loose, may_be_loose;
	uint32_t threads;
};

struct extract_job {
	uint64_t size;
	uint64_t is_arriving;
	uint32_t loose;
	uint32_t threads;
	struct extraction target;
};

enum conversion {
	CONVERT_TO_PLAIN,
	CONVERT_TO_ZSTD,
	CONVERT_TO_LINKED,  /* the body is struct section_address[] */
	CONVERT_TO_SECTION, /* the body is its name */
};

struct convert_job {
	uint64_t how; /* enum conversion */
	struct store_key source, result;
	uint64_t base;
};
