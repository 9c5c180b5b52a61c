/* The error for an unknown type, with the names that the user may have meant. */
#pragma once

#include "inspector/types/index.h"

/* Sets ERR_NOT_FOUND, and adds `suggestions` to `problem`. */
void type_set_unknown(struct type_index *index, enum type_kind kind, const char *text,
		      cJSON *problem, struct error *err);
