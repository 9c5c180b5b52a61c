/* Reading the fields of an answer, and printing them safely. */
#pragma once

#include "base/json.h"

/* Appends the string `key` between two texts, if it is there. */
void print_field(const cJSON *object, const char *before, const char *key, const char *after,
		 struct buffer *out);

struct short_text {
	char text[96];
};

/* For a column: a short string, or `otherwise` if it is NULL, made safe to print. */
struct short_text printable_word(const char *text, const char *otherwise);

/* The number `key`, or 0. */
uint64_t number_of(const cJSON *object, const char *key);

/* Whether `key` is there, and not null. */
bool has_value(const cJSON *object, const char *key);

/* A line that says how to go on, if a list has more. */
void print_next_page(const cJSON *list, struct buffer *out);
