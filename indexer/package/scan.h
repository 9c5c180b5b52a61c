/*
 * The one pass over a package: it identifies each member and, while the store wants them, relocates
 * and stores the ELF files too. This parses files, so a server calls it only in its workers.
 */
#pragma once

#include "indexer/package/prepare.h"

struct scan_input {
	struct region region;
	const char *path;
	bool loose; /* a file by itself, not an archive */
	int64_t mtime;
	uint64_t key_namespace; /* of its members */
	bool may_be_loose;      /* its name does not tell, so its bytes do */
	uint64_t plain_budget;  /* how many bytes to store without compressing them */
};

struct scan_output {
	struct writer *records; /* see scan_records.h */
	/* Told the share done after each member. It may be NULL. */
	bool (*progress)(struct scan_output *self, double share, struct error *err);
};

/* A member that cannot be read is a record. Failure means that the whole package is no good. */
MUST_CHECK bool scan_package(const struct scan_input *input, struct preparer *preparer,
			     struct scan_output *output, struct error *err);
