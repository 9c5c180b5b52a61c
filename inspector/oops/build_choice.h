/* Chooses among the builds of a file for one entry of a log, and says what speaks against it. */
#pragma once

#include "inspector/oops/build_list.h"

/* The builds that fit an entry best. They point into their list. */
struct build_choice {
	struct build *builds[BUILDS_MAX];
	size_t count;
};

/* A log may span boots, or a module's reloading: the entry's own report counts most. */
struct build_choice build_choice_for(const struct build_list *list, const struct log_entry *entry);

/* Keeps only those that are among `wanted`, if any is. */
void build_choice_narrow(struct build_choice *choice, const struct identity_array *wanted);

/* Warns of each reason to think that `build`, of `list`, is not the one that printed `entry`. */
void build_choice_warn(const struct build_list *list, const struct build *build,
		       const struct log_entry *entry, cJSON *result);
