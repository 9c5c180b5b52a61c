/* The pieces of text that the printers of types share. */
#pragma once

#include <inttypes.h>

#include "cli/fields.h"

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
