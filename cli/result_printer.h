/* The items of `results`, which symbolize, oops and unwind share, as text for people. */
#pragma once

#include "base/json.h"

/* One line, without its end, such as "0x1f40 sensor_read+0x10 [sensor]". */
void print_result_heading(const cJSON *result, struct buffer *out);

/* Its frames, error, warning and candidates, each on an indented line. */
void print_result_details(const cJSON *result, struct buffer *out);
