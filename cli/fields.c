#include "cli/fields.h"

#include "base/text.h"

void print_field(const cJSON *object, const char *before, const char *key, const char *after,
		 struct buffer *out)
{
	const char *text = json_get_text(object, key);

	if (!text)
		return;
	buffer_append_text(out, before);
	text_append_printable(out, text);
	buffer_append_text(out, after);
}

struct short_text printable_word(const char *text, const char *otherwise)
{
	AUTO_BUFFER struct buffer printable = { 0 };
	struct short_text word;

	text_append_printable(&printable, text ?: otherwise);
	TEXT_SET(word.text, buffer_text(&printable));
	return word;
}

uint64_t number_of(const cJSON *object, const char *key)
{
	double value = cJSON_GetNumberValue(json_get(object, key));

	return value >= 0 && value < 0x1p64 ? (uint64_t)value : 0;
}

bool has_value(const cJSON *object, const char *key)
{
	const cJSON *item = json_get(object, key);

	return item && !cJSON_IsNull(item);
}

void print_next_page(const cJSON *list, struct buffer *out)
{
	print_field(list, "more with --cursor ", "next", "\n", out);
}
