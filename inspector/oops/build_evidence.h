/* How well one build of a file agrees with a log, by functions' sizes and the "Code:" lines. */
#pragma once

#include "base/key_map.h"
#include "inspector/oops/kernel_log.h"

struct entry_list {
	ARRAY_FIELDS(const struct log_entry *);
};

/* What one report holds against the build. */
struct objection {
	const struct log_entry *entry; /* the first that only another build explains; or NULL */
	bool is_code;                  /* by its "Code:", rather than by its size */
	size_t doubts; /* entries that fit badly, as some do in the right build too */
};

/* A zeroed struct is empty. */
struct build_evidence {
	const char *banner;           /* of a vmlinux, or NULL */
	bool has_other_banner;        /* some entry has, and then counts for nothing else */
	ARRAY(size_t) contradictions; /* the reports whose objection has an entry */
	size_t doubts;                /* of all reports */

	ARRAY(struct objection) objections; /* private, as is the rest */
	struct key_map by_report;
};

/* `resolver` must be prepared, and `entries` are those of the log that mean its file. */
MUST_CHECK bool build_evidence_gather(struct build_evidence *evidence,
				      const struct resolver *resolver, const struct kernel_log *log,
				      const struct entry_list *entries, struct error *err);
void build_evidence_fini(struct build_evidence *evidence);

/* All zero if the report has none. */
struct objection build_evidence_of(const struct build_evidence *evidence, size_t report);

/* As banner_check(), for the kernel that printed `entry`. A module always passes. */
bool build_evidence_check_banner(const struct build_evidence *evidence,
				 const struct log_entry *entry, struct error *err);
