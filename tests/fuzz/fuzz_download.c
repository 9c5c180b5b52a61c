/* What the HTTP client parses by itself: a Content-Range, an answer's headers, and a URL. */
#include "tests/fuzz/fuzz.h"

#include "worker/jobs/content_range.h"
#include "worker/pool/download.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_BUFFER struct buffer input = { 0 };
	struct content_range range;

	buffer_append(&input, data, size);

	const char *text = buffer_text(&input);
	if (content_range_parse(text, &range) &&
	    (range.start > range.end || (range.total && range.end > range.total)))
		abort();
	if (strpbrk(download_header(&input, "X-DEBUGINFOD-FILE").text, "\r\n") ||
	    strlen(url_without_credentials(text).text) > strlen(text))
		abort();
	return 0;
}
