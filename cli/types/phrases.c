#include "cli/types/phrases.h"

void put_number(struct buffer *out, int width, const cJSON *object, const char *key)
{
	if (has_value(object, key))
		buffer_printf(out, "%*" PRIu64, width, number_of(object, key));
	else
		buffer_printf(out, "%*s", width, "-");
}

void put_count(struct buffer *out, uint64_t count, const char *noun)
{
	buffer_printf(out, "%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

void put_source(struct buffer *out, const char *before, const cJSON *object)
{
	print_field(object, before, "file", "", out);
	if (has_value(object, "file") && has_value(object, "line"))
		buffer_printf(out, ":%" PRIu64, number_of(object, "line"));
}

void put_kind_and_name(struct buffer *out, const cJSON *type)
{
	print_field(type, "", "kind", "", out);
	print_field(type, " ", "name", "", out);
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
		print_field(other, " ", "id", "", out);
		buffer_append_text(out, ", ");
		put_count(out, number_of(other, "size"), "byte");
		put_source(out, ", ", other);
		print_field(other, ", in ", "unit", "", out);
		buffer_append_text(out, "\n");
	}
}
