#include "service/upstream/client_config.h"

#include <sys/param.h>

#include "base/file.h"
#include "base/log.h"

enum {
	SLOW_SECONDS = 90,
	HEADERS_SIZE_MAX = 64 << 10,
};

/* As elfutils reads them: the digits at the start, and 0 for anything else. */
static uint64_t number_in(const char *variable, uint64_t otherwise)
{
	const char *text = getenv(variable);

	return text ? (uint64_t)MAX(strtoll(text, NULL, 10), 0) : otherwise;
}

struct client_config client_config_from_environment(uint64_t timeout)
{
	return (struct client_config){
		.max_size = number_in("DEBUGINFOD_MAXSIZE", 0),
		.max_seconds = number_in("DEBUGINFOD_MAXTIME", 0),
		.slow_seconds = number_in("DEBUGINFOD_TIMEOUT", MAX(timeout, SLOW_SECONDS)),
		.retries = number_in("DEBUGINFOD_RETRY_LIMIT", 0),
		.headers_file = getenv("DEBUGINFOD_HEADERS_FILE"),
	};
}

void client_config_read_headers(const struct client_config *config, struct buffer *lines)
{
	AUTO_BUFFER struct buffer text = { 0 };
	struct error err;

	if (!config->headers_file || !*config->headers_file)
		return;
	if (!file_read(config->headers_file, HEADERS_SIZE_MAX, &text, &err)) {
		log_line(LOG_WARNING, "DEBUGINFOD_HEADERS_FILE: %s", err.message);
		return;
	}
	for (char *rest = (char *)text.data, *line; (line = strsep(&rest, "\r\n"));) {
		line += strspn(line, " \t");

		size_t name = strcspn(line, ": \t");
		if (name && line[name] == ':')
			buffer_printf(lines, "%s\n", line);
	}
}
