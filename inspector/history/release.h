/* A kernel's release as a version and a flavour, in the spellings of the large distributions. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
	RELEASE_NUMBERS = 3
};

/* Plain data. */
struct release {
	uint64_t numbers[RELEASE_NUMBERS]; /* 0 for those that it leaves out */
	unsigned number_count;             /* 0 if it does not start with a version */
	uint64_t candidate;                /* the N of -rcN; else UINT64_MAX */
	char revision[128];                /* the distribution's: "50", or "362.8.1.el9_3" */
	char flavour[128];                 /* "cloud-amd64", "generic", "debug"; or empty */
};

struct release release_parse(const char *text);

/* By version alone. Less than 0 if `a` is the older. */
int release_compare(const struct release *a, const struct release *b);

/* An order of all releases, for lists: the newest first, then by text, and the empty one last. */
int release_order_newest_first(const char *a, const char *b);

/* Whether it is no newer than `bound`, or is one of the versions that start with that. */
bool release_is_up_to(const struct release *release, const struct release *bound);
