/* Which files are scanned, and as what. Once built, any thread may read the rules. */
#pragma once

#include <regex.h>

#include "base/buffer.h"

struct archive_rule {
	char *suffix;  /* owned, with `command` in the same allocation */
	char *command; /* writes the archive to standard output; NULL if we read it ourselves */
};
DEFINE_ARRAY(archive_rule);

/* A zeroed struct selects nothing. */
struct scan_rules {
	bool loose_files;
	bool image_blobs; /* of OCI layouts */
	bool follow_links;
	bool limits_depth;
	uint64_t max_depth; /* as find counts it: 1 is the files directly in a PATH */
	struct archive_rule_array archives;
	regex_t *include, *exclude;
};

void scan_rules_fini(struct scan_rules *rules);

/* Takes EXT or EXT=CMD; =CMD is for every name. A later rule for the same suffix wins. */
MUST_CHECK bool scan_rules_add_archive(struct scan_rules *rules, const char *text,
				       struct error *err);

/* If no kind of file has been selected, selects every kind that we know. */
MUST_CHECK bool scan_rules_default_to_all(struct scan_rules *rules, struct error *err);

/* Replaces *pattern, which is rules->include or rules->exclude, with an extended regex. */
MUST_CHECK bool scan_rules_set_pattern(regex_t **pattern, const char *text, struct error *err);

/* Whether `path` passes the include and exclude patterns. */
bool scan_rules_allow(const struct scan_rules *rules, const char *path);

/* Whether the rule for `path` has no suffix, so that it selects other files than archives too. */
bool scan_rules_leave_to_bytes(const struct scan_rules *rules, const char *path);

/* The rule that makes `path` an archive, or NULL. */
const struct archive_rule *scan_rules_archive(const struct scan_rules *rules, const char *path);
