/* The variables of debuginfod-client-config(7) that apply to our own requests. */
#pragma once

#include "base/buffer.h"

/* In each, 0 is no limit. */
struct client_config {
	uint64_t max_size;     /* DEBUGINFOD_MAXSIZE */
	uint64_t max_seconds;  /* DEBUGINFOD_MAXTIME */
	uint64_t slow_seconds; /* DEBUGINFOD_TIMEOUT: each such time must bring SLOW_BYTES */
	uint64_t retries;      /* DEBUGINFOD_RETRY_LIMIT; but here 0 is none */
	const char *headers_file;
};

enum {
	SLOW_BYTES = 100 << 10
};

/* `timeout` is --upstream-timeout, which DEBUGINFOD_TIMEOUT's default must not undercut. */
struct client_config client_config_from_environment(uint64_t timeout);

/* Appends the headers in DEBUGINFOD_HEADERS_FILE. It is read each time, as tokens are renewed. */
void client_config_read_headers(const struct client_config *config, struct buffer *lines);
