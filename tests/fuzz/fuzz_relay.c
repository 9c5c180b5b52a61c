/* What federation parses: a client's headers, and DEBUGINFOD_URLS. */
#include "tests/fuzz/fuzz.h"

#include "service/upstream/relay.h"
#include "service/upstream/upstreams.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	SCOPED(upstreams_fini) struct upstream_array upstreams = { 0 };
	AUTO_BUFFER struct buffer input = { 0 }, urls = { 0 };
	const struct relay_mark mark = { "0123456789abcdef" };
	struct relay relay, again;
	struct error err;

	buffer_append(&input, data, size);

	const char *text = buffer_text(&input);
	if (upstreams_init(&upstreams, text, &err))
		ARRAY_FOREACH(server, &upstreams)
			upstream_append_search_url(server, "file", text, &urls);

	/* Whatever we pass on is safe as a header, and is recognised if it comes back. */
	if (relay_init(&relay, &(struct relay_source){ text, text, "::1" }, &mark, 8) ==
		    RELAY_ALLOWED &&
	    (strpbrk(relay.user_agent, "\r\n") || strpbrk(relay.forwarded_for, "\r\n") ||
	     relay_init(&again, &(struct relay_source){ relay.user_agent }, &mark, 8) !=
		     RELAY_LOOP))
		abort();
	return 0;
}
