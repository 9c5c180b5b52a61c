/* Reading the fields of an answer, and printing them safely. */
#pragma once

#include <inttypes.h>

#include "base/json.h"

/* 0 unless it is a number. */
uint64_t number_at(const cJSON *object, const char *key);

/* Whether it is there, and not null. */
bool has_value(const cJSON *object, const char *key);

/* Appends `before` and the text at `key`, if there is one. */
void put_text(struct buffer *out, const char *before, const cJSON *object, const char *key);

/* Appends the number at `key`, or a dash, aligned right. */
void put_number(struct buffer *out, int width, const cJSON *object, const char *key);

/* Such as "1 hole" or "2 holes". */
void put_count(struct buffer *out, uint64_t count, const char *noun);

/* Appends `before` and FILE:LINE, if the object has them. */
void put_source(struct buffer *out, const char *before, const cJSON *object);

/* Such as "struct page". */
void put_kind_and_name(struct buffer *out, const cJSON *type);

/* Appends spaces up to `column` of the last line; at least one. */
void put_spaces_to(struct buffer *out, size_t column);

/* A line for each of a type's `alternatives`, which `flag` would choose. */
void put_alternatives(struct buffer *out, const cJSON *type, const char *flag);

/* A line that says how to go on, if a list has more. */
void put_next(struct buffer *out, const cJSON *list);
