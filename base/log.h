/*
 * Lines on standard error, from any thread. All text is escaped on the way out, so names from
 * packages and requests may be passed as they are.
 */
#pragma once

#include <stdbool.h>

#include "base/cleanup.h"

enum log_level {
	LOG_ERROR,
	LOG_WARNING,
	LOG_INFO,
	LOG_REQUEST, /* -v, as is the next */
	LOG_DETAIL,
	LOG_DEBUG, /* -vv */
};

enum log_format {
	LOG_AS_TEXT,
	LOG_AS_JSON,
};

/* Call before any thread starts. Until then, lines up to LOG_INFO are written as text. */
void log_setup(enum log_level most_detail, enum log_format format);

bool log_wants(enum log_level level);
void log_line(enum log_level level, const char *format, ...) PRINTF_LIKE(2, 3);

/* A record for each line of `text`. */
void log_lines(enum log_level level, const char *text);

struct cJSON;

/* Logs `text`. As JSON, the line also gets the members of `fields`, which is changed. */
void log_record(enum log_level level, const char *text, struct cJSON *fields);

/* Shows one line that is rewritten in place, on a terminal only. An empty text removes it. */
void log_progress(const char *text);
