#include "base/json_writer.h"

static void add_item(struct json_writer *out, const char *key, cJSON *item)
{
	cJSON *parent = out->open[out->depth];

	if (!(key ? cJSON_AddItemToObjectCS(parent, key, item)
		  : cJSON_AddItemToArray(parent, item)))
		cJSON_Delete(item);
}

/* Writes what leads up to a value of `size` bytes, and gives the room for that; or NULL. */
static char *start_value(struct buffer *text, const char *key, size_t size)
{
	size_t length = key ? strlen(key) : 0;
	uint8_t last = text->size ? text->data[text->size - 1] : '[';
	bool follows = last != '[' && last != '{';
	char *at = buffer_extend(text, follows + (key ? length + 3 : 0) + size);

	if (at && follows)
		*at++ = ',';
	if (at && key) {
		*at++ = '"';
		at = mempcpy(at, key, length);
		*at++ = '"';
		*at++ = ':';
	}
	return at;
}

static void write_value(struct buffer *text, const char *key, struct bytes value)
{
	char *room = start_value(text, key, value.size);

	if (room)
		memcpy(room, value.data, value.size);
}

static void begin(struct json_writer *out, const char *key, cJSON *(*create)(void),
		  const char *bracket)
{
	if (out->text) {
		write_value(out->text, key, BYTES(bracket, 1));
		return;
	}

	cJSON *item = out->open[out->depth] ? create() : NULL;
	add_item(out, key, item);
	out->open[++out->depth] = item;
}

static void end(struct json_writer *out, const char *bracket)
{
	if (out->text)
		buffer_append(out->text, bracket, 1);
	else
		out->depth--;
}

void json_begin_object(struct json_writer *out, const char *key)
{
	begin(out, key, cJSON_CreateObject, "{");
}

void json_end_object(struct json_writer *out)
{
	end(out, "}");
}

void json_begin_array(struct json_writer *out, const char *key)
{
	begin(out, key, cJSON_CreateArray, "[");
}

void json_end_array(struct json_writer *out)
{
	end(out, "]");
}

void json_write_null(struct json_writer *out, const char *key)
{
	if (out->text)
		write_value(out->text, key, BYTES_LITERAL("null"));
	else
		add_item(out, key, cJSON_CreateNull());
}

void json_write_bool(struct json_writer *out, const char *key, bool value)
{
	if (out->text)
		write_value(out->text, key, value ? BYTES_LITERAL("true") : BYTES_LITERAL("false"));
	else
		add_item(out, key, cJSON_CreateBool(value));
}

/* Eight bytes at a time: a byte below `n` sets its top bit in (x - n) & ~x, and no other does
 * first. */
static bool needs_escapes(const char *text, size_t length)
{
	const uint64_t ones = UINT64_MAX / 0xff;
	uint64_t found = 0;

	if (length < sizeof found) {
		for (size_t i = 0; i < length; i++)
			found |= (uint8_t)text[i] < ' ' || text[i] == '"' || text[i] == '\\';
		return found;
	}
	for (size_t at = 0; at < length; at += sizeof found) {
		uint64_t word;

		memcpy(&word, text + (length - at < sizeof word ? length - sizeof word : at),
		       sizeof word);
		found |= ((word - ones * ' ') | ((word ^ ones * '"') - ones) |
			  ((word ^ ones * '\\') - ones)) &
			 ~word;
	}
	return found & ones << 7;
}

void json_write_tree(struct json_writer *out, const char *key, const cJSON *tree)
{
	if (!out->text) {
		add_item(out, key, cJSON_Duplicate(tree, true));
		return;
	}

	AUTO_FREE char *printed = cJSON_PrintUnformatted(tree);
	out->text->failed |= !printed;
	if (printed)
		write_value(out->text, key, BYTES_OF_TEXT(printed));
}

/* It is rare, so cJSON does it. */
static void write_escaped(struct json_writer *out, const char *key, const char *text)
{
	AUTO_JSON cJSON *string = cJSON_CreateStringReference(text);

	json_write_tree(out, key, string);
}

void json_write_string(struct json_writer *out, const char *key, const char *text)
{
	size_t length = strlen(text);
	char *room;

	if (!out->text) {
		add_item(out, key, cJSON_CreateString(text));
	} else if (needs_escapes(text, length)) {
		write_escaped(out, key, text);
	} else if ((room = start_value(out->text, key, length + 2))) {
		*room++ = '"';
		room = mempcpy(room, text, length);
		*room = '"';
	}
}

void json_write_text(struct json_writer *out, const char *key, const char *text)
{
	if (text && *text)
		json_write_string(out, key, text);
	else
		json_write_null(out, key);
}

/* Writes backwards from `end`, and gives the first digit. printf() takes several times as long. */
static inline char *put_digits(char *end, uint64_t value, unsigned radix)
{
	do
		*--end = "0123456789abcdef"[value % radix];
	while (value /= radix);
	return end;
}

static void write_integer(struct json_writer *out, const char *key, uint64_t magnitude,
			  bool is_negative)
{
	char text[24] = "", *end = text + sizeof text - 1, *start = put_digits(end, magnitude, 10);

	if (is_negative)
		*--start = '-';
	if (out->text)
		write_value(out->text, key, BYTES(start, (size_t)(end - start)));
	else
		add_item(out, key, cJSON_CreateRaw(start));
}

void json_write_uint(struct json_writer *out, const char *key, uint64_t value)
{
	write_integer(out, key, value, false);
}

void json_write_int(struct json_writer *out, const char *key, int64_t value)
{
	write_integer(out, key, value < 0 ? -(uint64_t)value : (uint64_t)value, value < 0);
}

void json_write_address(struct json_writer *out, const char *key, uint64_t address)
{
	char text[24] = "", *start = put_digits(text + sizeof text - 1, address, 16);

	*--start = 'x';
	*--start = '0';
	json_write_string(out, key, start);
}

bool json_add_written(cJSON *object, const char *key, struct buffer *text, struct error *err)
{
	cJSON *raw = text->failed ? NULL : cJSON_AddRawToObject(object, key, "");

	if (!raw)
		return fail_no_memory(err);
	free(raw->valuestring);
	raw->valuestring = (char *)text->data;
	*text = (struct buffer){ 0 };
	return true;
}
