/* What we parse of a request's head: the input is a path, and also the value of each header. */
#include "tests/fuzz/fuzz.h"

#include "base/build_id.h"
#include "relocator/layout.h"
#include "server/http/fields.h"
#include "server/http/url.h"

static void parse_path(const char *pattern, const char *path)
{
	SCOPED(parameters_fini) struct parameter_array captures = { 0 };
	struct build_id id;
	struct error err;

	if (url_matches(pattern, path) && url_capture(pattern, path, &captures, &err) &&
	    build_id_parse(parameters_find(&captures, "build_id"), &id, &err) && !id.size)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	enum {
		TOTAL = 1000
	};
	AUTO_FREE char *text = strndup((const char *)data, size);
	SCOPED(layout_fini) struct layout layout = { 0 };
	SCOPED(parameters_fini) struct parameter_array arguments = { 0 };
	struct byte_range range;
	struct error err;
	time_t when;

	if (!text)
		return 0;
	parse_path("/buildid/{build_id}/source/{path...}", text);
	parse_path("/api/v1/buildid/{build_id}/types/{kind}/{name}", text);
	if (parameters_add_argument(&arguments, "release", text, &err) &&
	    strlen(parameters_find(&arguments, "release")) > size)
		abort();
	if (layout_parse_section(&layout, text, &err) && !layout.sections.count)
		abort();
	if (field_parse_range(text, TOTAL, &range) == RANGE_SATISFIABLE &&
	    (!range.size || !range_fits(range.offset, range.size, TOTAL)))
		abort();
	if (field_parse_date(text, &when))
		field_format_date(when);
	field_choose_coding(text);
	field_lists_etag(text, "W/\"tag\"", COMPARE_WEAKLY);
	url_path_of_target(text);
	field_elfutils_version(text);
	return 0;
}
