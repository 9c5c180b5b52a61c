/* Makes names from DWARF, of any language, into distinct C identifiers. */
#pragma once

#include "inspector/types/header/writer.h"

/* Appends a C identifier like `wanted` that is new in `space`. */
MUST_CHECK bool header_add_identifier(struct header *header, uint64_t space, const char *wanted,
				      struct buffer *out, struct error *err);
