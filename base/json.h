/*
 * cJSON without its traps. Build trees with cJSON's functions and ignore their results: if any
 * allocation failed, json_print() reports it rather than print a document with parts missing.
 */
#pragma once

#include <cjson/cJSON.h>

#include "base/buffer.h"
#include "base/build_id.h"

DEFINE_AUTO_FREE(cJSON, cJSON_Delete)
#define AUTO_JSON AUTO(cJSON_Delete)

/* Call once, before any thread starts. */
void json_setup(void);

/* Parses one whole document. ERR_BAD_REQUEST names the offset of a fault. */
MUST_CHECK bool json_parse(struct bytes text, cJSON **out, struct error *err);

/* Appends the document as one line of valid UTF-8, whatever bytes its strings hold. */
MUST_CHECK bool json_print(const cJSON *json, struct buffer *out, struct error *err);

/* Adds a string, or null for NULL or an empty one. */
void json_add_text(cJSON *object, const char *key, const char *text);
/* Adds an integer exactly; cJSON's own numbers are doubles. */
void json_add_uint(cJSON *object, const char *key, uint64_t value);
void json_add_int(cJSON *object, const char *key, int64_t value);
/* Adds a string such as "0xffffffff81000000". */
void json_add_address(cJSON *object, const char *key, uint64_t address);
/* These add null unless the value `is_known`. */
void json_add_uint_if(cJSON *object, const char *key, bool is_known, uint64_t value);
void json_add_address_if(cJSON *object, const char *key, bool is_known, uint64_t address);

/* Adds the id in hexadecimal, or null for none. */
void json_add_build_id(cJSON *object, const char *key, const struct build_id *id);

/* Appends an empty object to `array` and returns it. */
cJSON *json_append_object(cJSON *array);

/* Appends a string, or null for NULL. */
void json_append_text(cJSON *array, const char *text);

/* The member `key`, matched in exact case, or NULL. */
static inline cJSON *json_get(const cJSON *object, const char *key)
{
	return cJSON_GetObjectItemCaseSensitive(object, key);
}

/* The member `key` if it is a string, or NULL. */
static inline const char *json_get_text(const cJSON *object, const char *key)
{
	return cJSON_GetStringValue(json_get(object, key));
}
