#include "base/json.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"

/* cJSON's allocation hook takes no context, and its parser writes to a global error record. */
static _Thread_local bool allocation_failed;
static pthread_mutex_t parser_lock = PTHREAD_MUTEX_INITIALIZER;

static void *allocate(size_t size)
{
	void *memory = malloc(size);

	allocation_failed |= !memory;
	return memory;
}

void json_setup(void)
{
	cJSON_InitHooks(&(cJSON_Hooks){ allocate, free });
}

static bool check_allocations(struct error *err)
{
	bool failed = allocation_failed;

	allocation_failed = false;
	return !failed || fail_no_memory(err);
}

bool json_parse(struct bytes text, cJSON **out, struct error *err)
{
	const char *start = (const char *)text.data, *end = start;
	LOCK_SCOPE(&parser_lock);
	AUTO_JSON cJSON *json = cJSON_ParseWithLengthOpts(start, text.size, &end, false);

	if (!check_allocations(err))
		return false;

	size_t offset = (size_t)(end - start);
	while (json && offset < text.size && start[offset] && strchr(" \t\r\n", start[offset]))
		offset++;
	if (!json || offset < text.size)
		return fail(err, ERR_BAD_REQUEST, "malformed JSON at byte %zu", offset);
	*out = TAKE(json);
	return true;
}

static void print_value(const cJSON *json, struct buffer *out)
{
	AUTO_FREE char *printed = cJSON_IsRaw(json) ? NULL : cJSON_PrintBuffered(json, 256, false);
	const char *text = cJSON_IsRaw(json) ? json->valuestring : printed;

	out->failed |= !text;
	if (text)
		text_append_utf8(out, BYTES_OF_TEXT(text));
}

/* Member by member, so that one which is megabytes of text already is copied only once. */
static void print_object(const cJSON *object, struct buffer *out)
{
	const cJSON *member;

	buffer_append_text(out, "{");
	cJSON_ArrayForEach(member, object) {
		print_value(&(cJSON){ .type = cJSON_String, .valuestring = member->string }, out);
		buffer_append_text(out, ":");
		print_value(member, out);
		buffer_append_text(out, member->next ? "," : "");
	}
	buffer_append_text(out, "}");
}

bool json_print(const cJSON *json, struct buffer *out, struct error *err)
{
	size_t start = out->size;

	(cJSON_IsObject(json) ? print_object : print_value)(json, out);
	buffer_append_text(out, "\n");
	if (check_allocations(err) && buffer_check(out, err))
		return true;
	buffer_truncate(out, start);
	return false;
}

void json_add_text(cJSON *object, const char *key, const char *text)
{
	if (text && *text)
		cJSON_AddStringToObject(object, key, text);
	else
		cJSON_AddNullToObject(object, key);
}

void json_add_uint(cJSON *object, const char *key, uint64_t value)
{
	char text[24];

	snprintf(text, sizeof text, "%" PRIu64, value);
	cJSON_AddRawToObject(object, key, text);
}

void json_add_int(cJSON *object, const char *key, int64_t value)
{
	char text[24];

	snprintf(text, sizeof text, "%" PRId64, value);
	cJSON_AddRawToObject(object, key, text);
}

void json_add_address(cJSON *object, const char *key, uint64_t address)
{
	char text[24];

	snprintf(text, sizeof text, "0x%" PRIx64, address);
	cJSON_AddStringToObject(object, key, text);
}

void json_add_uint_if(cJSON *object, const char *key, bool is_known, uint64_t value)
{
	if (is_known)
		json_add_uint(object, key, value);
	else
		cJSON_AddNullToObject(object, key);
}

void json_add_address_if(cJSON *object, const char *key, bool is_known, uint64_t address)
{
	if (is_known)
		json_add_address(object, key, address);
	else
		cJSON_AddNullToObject(object, key);
}

void json_add_build_id(cJSON *object, const char *key, const struct build_id *id)
{
	json_add_text(object, key, build_id_format(id).text);
}

cJSON *json_append_object(cJSON *array)
{
	cJSON *object = array ? cJSON_CreateObject() : NULL;

	cJSON_AddItemToArray(array, object);
	return object;
}

void json_append_text(cJSON *array, const char *text)
{
	if (array)
		cJSON_AddItemToArray(array, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}
