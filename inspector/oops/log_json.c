#include "inspector/oops/log_json.h"

#include <ctype.h>

#include "base/json.h"
#include "base/text.h"

struct string_reader {
	const char *at, *end;
	bool is_message; /* the last key says so */
	bool is_member;  /* the last value came right after its key, and so not in a list */
};

static bool is_message_key(const char *start, const char *end)
{
	char key[16];

	text_copy(key, sizeof key, start, (size_t)(end - start));
	for (char *c = key; *c; c++)
		*c = (char)tolower((uint8_t)*c);
	return text_lists_word("message msg log line", key);
}

/* Finds the inside of the next string that is not a key. The line may end before it does. */
static bool next_value(struct string_reader *reader, struct bytes *value)
{
	const char *start, *end = reader->end;

	while ((start = memchr(reader->at, '"', (size_t)(end - reader->at)))) {
		const char *close = ++start;

		reader->is_member = *reader->at == ':' &&
				    reader->at + 1 + strspn(reader->at + 1, " ") == start - 1;

		while (close < end && *close != '"')
			close += *close == '\\' && close + 1 < end ? 2 : 1;
		reader->at = close + (close < end);
		while (reader->at < end && *reader->at == ' ')
			reader->at++;
		if (reader->at == end || *reader->at != ':') {
			*value = BYTES(start, (size_t)(close - start));
			return true;
		}
		reader->is_message = is_message_key(start, close);
	}
	return false;
}

static void append_line(struct bytes value, struct buffer *out)
{
	AUTO_BUFFER struct buffer quoted = { 0 };

	buffer_append_text(&quoted, "\"");
	buffer_append(&quoted, value.data, value.size);
	buffer_append_text(&quoted, "\"");

	AUTO_JSON cJSON *string = cJSON_Parse(buffer_text(&quoted));
	const char *text = cJSON_GetStringValue(string);
	if (text)
		buffer_append_text(out, text);
	else
		buffer_append(out, value.data, value.size);
	if (!text || !text_ends_with(text, "\n"))
		buffer_append_text(out, "\n");
}

/* Without a key that we know, any string that could be a kernel's line counts. */
static bool append_messages(const char *line, const char *end, struct buffer *out)
{
	struct string_reader reader = { line, end };
	size_t before = out->size;
	bool has_key = false;
	struct bytes value;

	while (!has_key && next_value(&reader, &value))
		has_key = reader.is_message;
	for (reader = (struct string_reader){ line, end }; next_value(&reader, &value);)
		if (has_key ? reader.is_message
			    : !reader.is_member || memchr(value.data, ' ', value.size) ||
				      memmem(value.data, value.size, "0x", 2))
			append_line(value, out);
	return out->size > before;
}

/* Where the JSON in a line starts, or NULL. A logger may have put something before an object. */
static const char *find_json(const char *line, const char *end)
{
	while (line < end && (*line == ' ' || *line == '\t'))
		line++;
	while (line < end && strchr("\r ,]}", end[-1]))
		end--;
	if (end - line < 2)
		return NULL;

	const char *first = line + strspn(line, "[{ ");
	if (*first == '"' && (first > line || end[-1] == '"'))
		return line;
	return memmem(line, (size_t)(end - line), "{\"", 2);
}

void log_json_unwrap(const struct buffer *text, struct buffer *out)
{
	const char *line = buffer_text(text), *end = line + text->size;

	for (const char *next; line < end; line = next) {
		const char *line_end = memchr(line, '\n', (size_t)(end - line)) ?: end;
		const char *json = find_json(line, line_end);

		next = line_end + (line_end < end);
		if (!json || memmem(line, (size_t)(json - line), "+0x", 3) ||
		    !append_messages(json, line_end, out))
			buffer_append(out, line, (size_t)(next - line));
	}
}
