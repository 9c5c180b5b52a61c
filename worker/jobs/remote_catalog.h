/* The catalog through which a job asks the server for files. service/lookup/ is the other side. */
#pragma once

#include "worker/jobs/worker.h"

enum {
	ASK_FILE = FIRST_JOB_MESSAGE, /* struct file_question; the answer is a struct file_answer */
	ASK_MATCHES, /* struct file_filter; the answer's body is struct identity[] */
	ASK_SPLIT,   /* struct split_question; the answer is a uint64_t size, and a descriptor */
	ASK_INDEX, /* struct index_question; the answer is a struct file_answer, and a descriptor */
	AFTER_CATALOG_MESSAGES,
};

struct file_question {
	struct build_id id;
	uint8_t role;
	uint8_t wants_contents; /* then the answer brings a descriptor */
};

struct split_question {
	uint64_t dwo_id;
	struct build_id near;
};

struct index_question {
	struct build_id id;
	uint8_t kind;
	uint8_t is_unusable; /* then the server has it made again, and the answer is a failure */
};

struct file_answer {
	uint64_t version;       /* changes with the bytes, and with the identity */
	uint64_t split_version; /* changes when the server learns of a .dwo or .dwp file */
	uint64_t size;
	struct identity identity;
};

struct remote_catalog {
	struct catalog catalog;
	struct worker *worker;
	ARRAY(struct opened_index) indexes; /* private */
};

struct remote_catalog remote_catalog_of(struct worker *worker);
void remote_catalog_fini(struct remote_catalog *remote);

/*
 * Has the indexes that a reader rejected made again. If there were any, it returns true, and opens
 * no more indexes.
 */
bool remote_catalog_drop_rejected(struct remote_catalog *remote);
