/* The error for an unknown type, with the names that the user may have meant. */
#pragma once

#include "inspector/types/index.h"

enum {
	NAME_UNRELATED = INT32_MAX
};

/* Slips of the finger rank first, then the name in some scope, then longer names that hold it. */
size_t name_distance(const char *wanted, const char *name);

/* Sets ERR_NOT_FOUND, and adds `suggestions` to `problem`. */
void type_set_unknown(struct type_index *index, enum type_kind kind, const char *text,
		      cJSON *problem, struct error *err);
