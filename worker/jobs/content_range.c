#include "worker/jobs/content_range.h"

#include <strings.h>

#define UNIT "bytes "

static bool parse_offset(const char *text, uint64_t *value)
{
	return text && text_parse_decimal(text, value) && *value < INT64_MAX;
}

bool content_range_parse(const char *text, struct content_range *range)
{
	char copy[80], *total = copy;
	uint64_t last;

	*range = (struct content_range){ 0 };
	if (strncasecmp(text, UNIT, strlen(UNIT)) != 0 || strlen(text) >= sizeof copy)
		return false;
	TEXT_SET(copy, text + strlen(UNIT));

	char *span = strsep(&total, "/");
	if (text_equal(span, "*"))
		return parse_offset(total, &range->total);

	const char *first = strsep(&span, "-");
	if (!total || !parse_offset(first, &range->start) || !parse_offset(span, &last) ||
	    last < range->start)
		return false;
	range->end = last + 1;
	return text_equal(total, "*") ||
	       (parse_offset(total, &range->total) && range->end <= range->total);
}
