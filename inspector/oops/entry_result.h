/* Turns one entry of a kernel log into its row of `results`. */
#pragma once

#include "inspector/addresses/function_match.h"
#include "inspector/oops/kernel_files.h"

/* In both, `entry` is one of the log's own, and one that cannot be resolved is no failure. */
MUST_CHECK bool entry_result_fill(struct kernel_files *files, const struct log_entry *entry,
				  cJSON *result, struct error *err);

/* Where the row of an entry points. */
struct entry_place {
	struct resolver *resolver; /* prepared, and owned by `files`; NULL if the row is an error */
	uint64_t address;          /* the file's */
	enum address_use use;
	bool is_contradicted; /* the log shows that the file is another build */
};

MUST_CHECK bool entry_place_find(struct kernel_files *files, const struct log_entry *entry,
				 struct entry_place *place, struct error *err);
