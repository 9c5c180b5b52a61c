#include "cli/types/fields.h"

#include "base/text.h"

uint64_t number_at(const cJSON *object, const char *key)
{
	const cJSON *item = json_get(object, key);

	return cJSON_IsNumber(item) && item->valuedouble >= 0 && item->valuedouble < 0x1p64
		       ? (uint64_t)item->valuedouble
		       : 0;
}

bool has_value(const cJSON *object, const char *key)
{
	const cJSON *item = json_get(object, key);

	return item && !cJSON_IsNull(item);
}

void put_text(struct buffer *out, const char *before, const cJSON *object, const char *key)
{
	const char *text = json_get_text(object, key);

	if (!text)
		return;
	buffer_append_text(out, before);
	text_append_printable(out, text);
}

void put_number(struct buffer *out, int width, const cJSON *object, const char *key)
{
	if (has_value(object, key))
		buffer_printf(out, "%*" PRIu64, width, number_at(object, key));
	else
		buffer_printf(out, "%*s", width, "-");
}

void put_count(struct buffer *out, uint64_t count, const char *noun)
{
	buffer_printf(out, "%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

void put_source(struct buffer *out, const char *before, const cJSON *object)
{
	put_text(out, before, object, "file");
	if (has_value(object, "file") && has_value(object, "line"))
		buffer_printf(out, ":%" PRIu64, number_at(object, "line"));
}

void put_kind_and_name(struct buffer *out, const cJSON *type)
{
	put_text(out, "", type, "kind");
	put_text(out, " ", type, "name");
}

void put_spaces_to(struct buffer *out, size_t column)
{
	const char *text = buffer_text(out), *newline = memrchr(text, '\n', out->size);
	size_t length = newline ? strlen(newline + 1) : out->size;

	buffer_printf(out, "%*s", length < column ? (int)(column - length) : 1, "");
}

void put_alternatives(struct buffer *out, const cJSON *type, const char *flag)
{
	const cJSON *other;

	cJSON_ArrayForEach(other, json_get(type, "alternatives")) {
		buffer_printf(out, "another of this name: %s", flag);
		put_text(out, " ", other, "id");
		buffer_append_text(out, ", ");
		put_count(out, number_at(other, "size"), "byte");
		put_source(out, ", ", other);
		put_text(out, ", in ", other, "unit");
		buffer_append_text(out, "\n");
	}
}

void put_next(struct buffer *out, const cJSON *list)
{
	put_text(out, "more follow: --cursor ", list, "next");
	buffer_append_text(out, has_value(list, "next") ? "\n" : "");
}
