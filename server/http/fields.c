#include "server/http/fields.h"

#include <strings.h>

#include "base/text.h"

#define DATE_FORMAT "%a, %d %b %Y %H:%M:%S GMT"

/* Copies the next element of a comma-separated list, without its spaces; false at the end. */
static bool next_element(const char **list, char *element, size_t capacity)
{
	const char *at = *list + strspn(*list, ", \t");
	size_t used = 0;

	for (; *at && *at != ','; at++)
		if (*at != ' ' && *at != '\t' && used + 1 < capacity)
			element[used++] = *at;
	element[used] = 0;
	*list = at;
	return used > 0;
}

enum coding field_choose_coding(const char *header)
{
	double zstd = -1, gzip = -1, identity = -1, any = 0;
	char element[64];

	while (header && next_element(&header, element, sizeof element)) {
		char *parameter = strchr(element, ';');
		double quality = parameter && strncasecmp(parameter, ";q=", 3) == 0
					 ? strtod(parameter + 3, NULL)
					 : 1;

		element[strcspn(element, ";")] = 0;
		if (strcasecmp(element, "zstd") == 0)
			zstd = quality;
		else if (strcasecmp(element, "gzip") == 0 || strcasecmp(element, "x-gzip") == 0)
			gzip = quality;
		else if (strcasecmp(element, "identity") == 0)
			identity = quality;
		else if (text_equal(element, "*"))
			any = quality;
	}
	zstd = zstd < 0 ? any : zstd;
	gzip = gzip < 0 ? any : gzip;
	if (zstd > 0 && zstd >= gzip && zstd >= identity)
		return CODING_ZSTD;
	return gzip > 0 && gzip >= identity ? CODING_GZIP : CODING_IDENTITY;
}

enum range_verdict field_parse_range(const char *header, uint64_t total, struct byte_range *range)
{
	uint64_t first = 0, last = UINT64_MAX;
	char element[64];

	if (!header || strncasecmp(header, "bytes=", 6) != 0 || strchr(header, ','))
		return RANGE_IGNORED;
	header += 6;

	char *dash = next_element(&header, element, sizeof element) ? strchr(element, '-') : NULL;
	if (!dash)
		return RANGE_IGNORED;
	*dash = 0;
	if ((!*element && !dash[1]) || (*element && !text_parse_decimal(element, &first)) ||
	    (dash[1] && !text_parse_decimal(dash + 1, &last)) || last < first)
		return RANGE_IGNORED;
	if (!*element) {
		first = last < total ? total - last : 0;
		last = UINT64_MAX;
	}
	if (first >= total)
		return RANGE_UNSATISFIABLE;
	*range = (struct byte_range){ first, (last < total ? last + 1 : total) - first };
	return RANGE_SATISFIABLE;
}

static const char *without_weakness(const char *etag)
{
	return text_starts_with(etag, "W/") ? etag + 2 : etag;
}

bool field_lists_etag(const char *header, const char *etag)
{
	char element[128];

	while (header && next_element(&header, element, sizeof element))
		if (text_equal(element, "*") ||
		    text_equal(without_weakness(element), without_weakness(etag)))
			return true;
	return false;
}

bool field_parse_date(const char *header, time_t *when)
{
	static const char *const formats[] = { DATE_FORMAT, "%A, %d-%b-%y %H:%M:%S GMT",
					       "%a %b %e %H:%M:%S %Y" };

	for (size_t i = 0; header && i < COUNT_OF(formats); i++) {
		struct tm parts = { 0 };
		const char *end = strptime(header, formats[i], &parts);

		if (end && !*end) {
			*when = timegm(&parts);
			return true;
		}
	}
	return false;
}

struct date_text field_format_date(time_t when)
{
	struct date_text out = { "" };
	struct tm parts;

	if (gmtime_r(&when, &parts))
		strftime(out.text, sizeof out.text, DATE_FORMAT, &parts);
	return out;
}

unsigned field_elfutils_version(const char *header)
{
	static const char prefix[] = "elfutils/0.";
	unsigned long version = header && text_starts_with(header, prefix)
					? strtoul(header + strlen(prefix), NULL, 10)
					: 0;

	return version < 10000 ? (unsigned)version : 0;
}
