/* What consoles, dmesg, loggers and mail put before the kernel's own words. */
#pragma once

#include "base/bytes.h"

struct log_prefix {
	const char *message; /* the rest of the line, without the space before it */
	uint64_t caller;     /* the task or CPU that printed it, by CONFIG_PRINTK_CALLER; or 0 */
	int64_t seconds;     /* since the boot, or -1 */
};

struct log_prefix log_prefix_read(const char *line);

/* The length of the "[  812.345678]" that `text` starts with, or 0. */
size_t log_timestamp_length(const char *text);
