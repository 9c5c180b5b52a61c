/* The items of `results`, which symbolize, oops and unwind share, as text for people. */
#pragma once

#include "base/json.h"

/* Appends the string `key` between two texts, if it is there. */
void print_field(const cJSON *object, const char *before, const char *key, const char *after,
		 struct buffer *out);

/* The number `key`, or 0. */
uint64_t number_of(const cJSON *object, const char *key);

/* One line, without its end, such as "0x1f40 sensor_read+0x10 [sensor]". */
void print_result_heading(const cJSON *result, struct buffer *out);

/* Its frames, error and warning, each on an indented line. */
void print_result_details(const cJSON *result, struct buffer *out);
