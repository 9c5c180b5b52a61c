/* The builds that a log may mean by one file, each with what the log holds against it. */
#pragma once

#include "inspector/oops/build_evidence.h"

enum {
	BUILDS_MAX = 16 /* more of one name and release are not opened */
};

/* What ties a build to the log, from the strongest to the weakest. */
enum build_tie {
	TIE_LOGGED_ID,
	TIE_GIVEN_ID,
	TIE_PACKAGE, /* the release, and it came with the kernel if any build did */
	TIE_RELEASE,
	TIE_NAME,          /* the log or the file has no release */
	TIE_OTHER_RELEASE, /* a module that a stable ABI may have let this kernel load */
};

struct build {
	struct identity identity;
	enum build_tie tie;
	struct resolver resolver; /* prepared; or its file is NULL, and `problem` says why */
	struct error problem;
	struct build_evidence evidence; /* empty with TIE_LOGGED_ID */
};

/* Set the first four fields and zero the rest. */
struct build_list {
	struct catalog *catalog;
	const struct kernel_log *log;
	struct entry_list entries; /* those that mean the file */
	struct file_filter filter;

	ARRAY(struct build) builds;
	struct error missing; /* why there are none */
};

/* Whether the two are the same but for the zeros with which a kernel pads an id to 20 bytes. */
bool printed_id_matches(const struct build_id *printed, const struct build_id *id);

/* These fail only for want of memory. The first takes an id as a kernel prints it, padded. */
MUST_CHECK bool build_list_add_id(struct build_list *list, const struct build_id *id,
				  enum build_tie tie, struct error *err);
/* Looks no further than it must to find a build that fits the log. */
MUST_CHECK bool build_list_search(struct build_list *list, struct error *err);
void build_list_fini(struct build_list *list);
