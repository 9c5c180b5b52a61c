/* Joins what one kernel after another has into the spans of a history. */
#pragma once

#include "inspector/history/plan.h"
#include "inspector/history/request.h"
#include "inspector/types/comparison.h"

/* What one kernel has. All of it is borrowed. */
struct observation {
	const struct history_kernel *kernel;
	const char *flavour;
	unsigned version_rank; /* how many of the history's versions are older */
	const cJSON *facts;    /* NULL if it is absent */
	const cJSON *alternatives;
	bool searched_all_modules;
	/* For a whole type that the kernel before has too, how it differs from that; else NULL. */
	const struct comparison *comparison;
};

/* Set the first two. It borrows them. */
struct spans {
	const struct history_request *request;
	cJSON *items;
	cJSON *last; /* set it to NULL to start another CPU or flavour */
};

void spans_add(struct spans *spans, const struct observation *seen);
