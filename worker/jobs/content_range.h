/* The value of a Content-Range header (RFC 9110, 14.4). */
#pragma once

#include "base/text.h"

struct content_range {
	uint64_t start, end; /* `end` is past the last byte; both are 0 for a 416's star */
	uint64_t total;      /* 0 if it is not known */
};

MUST_CHECK bool content_range_parse(const char *text, struct content_range *range);
