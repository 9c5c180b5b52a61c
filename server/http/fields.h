/* Parsers for the request headers that shape a download (RFC 9110). NULL is an absent header. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

enum coding {
	CODING_IDENTITY,
	CODING_ZSTD,
	CODING_GZIP,
	CODING_NONE, /* the client takes none of them */
};

/* The best coding that Accept-Encoding allows. Of equals, zstd is best, as we store it. */
enum coding field_choose_coding(const char *header);

bool field_allows_identity(const char *header);

struct byte_range {
	uint64_t offset, size;
};

enum range_verdict {
	RANGE_IGNORED, /* absent, malformed or several ranges: send the whole */
	RANGE_SATISFIABLE,
	RANGE_UNSATISFIABLE,
};

enum range_verdict field_parse_range(const char *header, uint64_t total, struct byte_range *range);

enum etag_comparison {
	COMPARE_WEAKLY,
	COMPARE_STRONGLY, /* a weak tag equals none */
};

/* Whether If-Match or If-None-Match is a star, or names `etag`. */
bool field_lists_etag(const char *header, const char *etag, enum etag_comparison comparison);

bool field_parse_date(const char *header, time_t *when);

struct date_text {
	char text[40];
};

struct date_text field_format_date(time_t when);

/* For a User-Agent of "elfutils/0.N,...", N; else 0. */
unsigned field_elfutils_version(const char *header);
