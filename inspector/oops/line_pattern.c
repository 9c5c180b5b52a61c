#include "inspector/oops/line_pattern.h"

#include "base/text.h"

void line_head_init(struct line_head *head, const char *message)
{
	size_t length = 0;

	for (; *message && length < sizeof head->text - 1; message++)
		if (*message != ' ' || message[1] != ' ')
			head->text[length++] = *message;
	head->text[length] = 0;
}

/* These return the end of what they read, or NULL. */
static const char *read_decimal(const char *text, int64_t *value)
{
	text += *text == ' ';

	size_t length = strspn(text, DIGITS);
	if (!length || length > 18)
		return NULL;
	*value = strtoll(text, NULL, 10);
	return text + length;
}

static const char *read_field(const char *text, char letter, struct line_fields *fields)
{
	uint64_t hexadecimal;
	int64_t decimal;

	switch (letter) {
	case 'S':
		return *text && strchr("RSDTtXZPIW", *text) ? text + 1 : NULL;
	case 'd':
		return read_decimal(text, &decimal);
	case 'p':
		return read_decimal(text, &fields->task.pid);
	case 'c':
		return read_decimal(text, &fields->task.cpu);
	case 'a':
		fields->has_address = true;
		return printed_number(text, &fields->address);
	default:
		return printed_number(text, &hexadecimal);
	}
}

static bool is_wildcard(const char *pattern)
{
	return *pattern == '*' || (*pattern == '%' && pattern[1] == 'n');
}

/* Matches as far as the next wildcard, and moves *pattern there. */
static const char *match_piece(const char *text, const char **pattern, struct line_fields *fields)
{
	const char *at = *pattern;

	for (; text && *at && !is_wildcard(at); at++) {
		if (*at == '%')
			text = read_field(text, *++at, fields);
		else if (*at == '$')
			text = *text ? NULL : text;
		else
			text = *text == *(at += *at == '\\') ? text + 1 : NULL;
	}
	if (text)
		*pattern = at;
	return text;
}

/* A wildcard takes the least text that lets the piece after it match, and never gives that back. */
static const char *match_wildcard(const char *text, const char **pattern,
				  struct line_fields *fields)
{
	bool is_name = **pattern == '%';

	*pattern += is_name ? 2 : 1;

	int first = strchr("%$\\", **pattern) ? 0 : (uint8_t)**pattern;
	for (const char *at = text; !first || (at = strchr(at, first)); at++) {
		const char *end = match_piece(at, pattern, fields);

		if (end && is_name)
			text_copy(fields->task.comm, sizeof fields->task.comm, text,
				  (size_t)(at - text));
		if (end || !*at)
			return end;
	}
	return NULL;
}

bool line_matches(const struct line_head *head, const char *pattern, struct line_fields *fields)
{
	if (*pattern != *head->text && *pattern != '*' && *pattern != '%' && *pattern != '\\')
		return false;

	struct line_fields found = { UNKNOWN_TASK };
	const char *text = match_piece(head->text, &pattern, &found);
	while (text && *pattern)
		text = match_wildcard(text, &pattern, &found);
	if (text)
		*fields = found;
	return text;
}
