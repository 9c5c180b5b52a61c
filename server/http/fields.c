#include "server/http/fields.h"

#include <float.h>
#include <strings.h>
#include <sys/param.h>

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

struct weights {
	double identity, zstd, gzip; /* 0 refuses a coding */
};

/* Cuts the parameters off. -1 for a malformed weight, which makes the element count as absent. */
static double take_weight(char *element)
{
	char *parameter = element, *end;

	strsep(&parameter, ";");
	if (!parameter || strncasecmp(parameter, "q=", 2) != 0)
		return 1;

	double weight = strtod(parameter + 2, &end);
	return end > parameter + 2 && !*end && weight >= 0 && weight <= 1 ? weight : -1;
}

static struct weights read_weights(const char *header)
{
	double zstd = -1, gzip = -1, identity = -1, any = -1;
	char element[64];

	while (header && next_element(&header, element, sizeof element)) {
		double weight = take_weight(element);

		if (strcasecmp(element, "zstd") == 0)
			zstd = weight;
		else if (strcasecmp(element, "gzip") == 0 || strcasecmp(element, "x-gzip") == 0)
			gzip = weight;
		else if (strcasecmp(element, "identity") == 0)
			identity = weight;
		else if (text_equal(element, "*"))
			any = weight;
	}
	/* Where nothing speaks of identity it is allowed, as the last resort. */
	if (identity < 0)
		identity = any < 0 ? DBL_MIN : any;
	any = MAX(any, 0);
	return (struct weights){ identity, zstd < 0 ? any : zstd, gzip < 0 ? any : gzip };
}

enum coding field_choose_coding(const char *header)
{
	struct weights weights = read_weights(header);

	if (weights.zstd > 0 && weights.zstd >= weights.gzip && weights.zstd >= weights.identity)
		return CODING_ZSTD;
	if (weights.gzip > 0 && weights.gzip >= weights.identity)
		return CODING_GZIP;
	return weights.identity > 0 ? CODING_IDENTITY : CODING_NONE;
}

bool field_allows_identity(const char *header)
{
	return read_weights(header).identity > 0;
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

/* Not by next_element(), as a tag may hold commas. */
bool field_lists_etag(const char *header, const char *etag, enum etag_comparison comparison)
{
	const char *wanted = without_weakness(etag);

	while (header && *(header += strspn(header, ", \t"))) {
		const char *tag = without_weakness(header);
		const char *closing = *tag == '"' ? strchr(tag + 1, '"') : NULL;
		size_t length = closing ? (size_t)(closing + 1 - tag) : strcspn(tag, ", \t");

		if (*header == '*' && length == 1)
			return true;
		if (length == strlen(wanted) && memcmp(tag, wanted, length) == 0 &&
		    (comparison == COMPARE_WEAKLY || (tag == header && wanted == etag)))
			return true;
		header = tag + length;
	}
	return false;
}

bool field_parse_date(const char *header, time_t *when)
{
	static const char *const formats[] = { DATE_FORMAT, "%A, %d-%b-%y %H:%M:%S GMT",
					       "%a %b %e %H:%M:%S %Y" };

	for (size_t i = 0; header && i < COUNT_OF(formats); i++) {
		struct tm parts = { 0 };
		const char *end = strptime(header, formats[i], &parts);

		if (end && !end[strspn(end, " \t")]) {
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
