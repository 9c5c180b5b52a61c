#include "indexer/package/unified_diff.h"

#include <ctype.h>

#include "base/source_path.h"
#include "base/text.h"

/* Editors drop the blank lines at the end of a patch, and patch(1) puts this many back. */
enum {
	CHOPPED_LINES_MAX = 3
};

static struct bytes after(struct bytes text, size_t count)
{
	return BYTES(text.data + count, text.size - count);
}

static bool starts_with(struct bytes text, const char *prefix)
{
	return bytes_start_with(text, BYTES_OF_TEXT(prefix));
}

static bool take_prefix(struct bytes *text, const char *prefix)
{
	if (!starts_with(*text, prefix))
		return false;
	*text = after(*text, strlen(prefix));
	return true;
}

static bool drop_last(struct bytes *text, uint8_t last)
{
	bool has_it = text->size && text->data[text->size - 1] == last;

	text->size -= has_it;
	return has_it;
}

static struct bytes without_indent(struct bytes text)
{
	while (take_prefix(&text, " ") || take_prefix(&text, "\t"))
		continue;
	return text;
}

struct bytes line_take(struct bytes *text)
{
	if (!text->size)
		return *text;

	const uint8_t *end = memchr(text->data, '\n', text->size);
	struct bytes line = BYTES(text->data, end ? (size_t)(end + 1 - text->data) : text->size);

	*text = after(*text, line.size);
	return line;
}

static bool take_number(struct bytes *text, uint64_t *value)
{
	size_t length = 0;

	for (*value = 0; length < text->size && length < 15 && isdigit(text->data[length]);
	     length++)
		*value = *value * 10 + (uint64_t)(text->data[length] - '0');
	*text = after(*text, length);
	return length > 0;
}

static bool take_range(struct bytes *text, const char *lead, uint64_t *start, uint64_t *count)
{
	*count = 1;
	return take_prefix(text, lead) && take_number(text, start) &&
	       (!take_prefix(text, ",") || take_number(text, count));
}

void hunk_fini(struct hunk *hunk)
{
	array_fini(&hunk->lines);
}

static struct hunk_line take_hunk_line(struct bytes *hunks, bool has_crlf)
{
	struct hunk_line line = { ' ', line_take(hunks), true };

	if (drop_last(&line.text, '\n') && has_crlf)
		drop_last(&line.text, '\r');
	/* Mailers and editors lose the space before nothing, and before a tab. */
	if (line.text.size && *line.text.data != '\t') {
		line.sign = (char)*line.text.data;
		line.text = after(line.text, 1);
	}
	if (starts_with(*hunks, "\\")) {
		line_take(hunks);
		line.has_newline = false;
	}
	return line;
}

bool hunk_take(struct bytes *hunks, bool has_crlf, struct hunk *hunk, struct error *err)
{
	struct bytes header = line_take(hunks);
	uint64_t new_start, new_left;

	if (!take_range(&header, "@@ -", &hunk->old_start, &hunk->old_count) ||
	    !take_range(&header, " +", &new_start, &new_left) || !starts_with(header, " @@"))
		return fail(err, ERR_BAD_INPUT, "a hunk has a malformed header");
	hunk->lines.count = 0;
	for (uint64_t old_left = hunk->old_count; old_left || new_left;) {
		if (!hunks->size && (old_left != new_left || old_left > CHOPPED_LINES_MAX))
			return fail(err, ERR_BAD_INPUT, "it ends in the middle of a hunk");

		struct hunk_line line = take_hunk_line(hunks, has_crlf);
		bool is_old = line.sign == ' ' || line.sign == '-';
		bool is_new = line.sign == ' ' || line.sign == '+';

		if ((!is_old && !is_new) || is_old > old_left || is_new > new_left)
			return fail(err, ERR_BAD_INPUT, "a hunk's lines do not fit its header");
		old_left -= is_old;
		new_left -= is_new;
		if (!array_add(&hunk->lines, err, line))
			return false;
	}
	return true;
}

/* What follows a backslash in a name that is quoted as in C. */
static char take_escape(struct bytes *text)
{
	static const char letters[] = "abtnvfr";
	unsigned value = 0, digits = 0;

	for (; digits < 3 && text->size && *text->data >= '0' && *text->data <= '7'; digits++) {
		value = value * 8 + (unsigned)(*text->data - '0');
		*text = after(*text, 1);
	}
	if (digits || !text->size)
		return (char)value;

	char c = (char)*text->data;
	const char *letter = c ? strchr(letters, c) : NULL;
	*text = after(*text, 1);
	return (char)(letter ? '\a' + (letter - letters) : c);
}

/* A bare name ends at a tab if its line has one, and otherwise at one of `ends`. */
static void take_name(struct bytes *text, const char *ends, bool has_prefix, struct path *name)
{
	bool is_quoted = take_prefix(text, "\"");
	char raw[sizeof name->text];
	size_t length = 0;

	if (is_quoted || memchr(text->data, '\t', text->size))
		ends = is_quoted ? "\"" : "\t";
	while (text->size && length < sizeof raw - 1) {
		char c = (char)*text->data;

		*text = after(*text, 1);
		if (strchr(ends, c))
			break;
		raw[length++] = (char)(is_quoted && c == '\\' ? take_escape(text) : c);
	}
	while (!is_quoted && length && raw[length - 1] == ' ')
		length--;
	raw[length] = 0;

	const char *path = has_prefix ? strchr(raw, '/') : raw;
	if (!path || text_equal(raw, "/dev/null") || !source_path_canonical(path, name))
		*name->text = 0;
}

/* False for a line that is not one of git's extended headers. */
static bool read_git_header(struct bytes line, struct file_diff *diff)
{
	if (memmem(line.data, line.size, " 120000", strlen(" 120000")) &&
	    (starts_with(line, "new ") || starts_with(line, "index ")))
		diff->unsupported = "it is about a symbolic link";
	if (starts_with(line, "GIT binary patch") || starts_with(line, "Binary files "))
		diff->unsupported = "it is binary";
	diff->creates |= starts_with(line, "new file mode ");
	diff->deletes |= starts_with(line, "deleted file mode ");
	diff->renames |= starts_with(line, "rename from ");
	diff->copies |= starts_with(line, "copy from ");
	if (take_prefix(&line, "rename from ") || take_prefix(&line, "copy from "))
		take_name(&line, "\r\n", false, &diff->old_name);
	else if (take_prefix(&line, "rename to ") || take_prefix(&line, "copy to "))
		take_name(&line, "\r\n", false, &diff->new_name);
	else
		return starts_with(line, "new ") || starts_with(line, "old mode ") ||
		       starts_with(line, "deleted file mode ") || starts_with(line, "index ") ||
		       starts_with(line, "similarity ") || starts_with(line, "dissimilarity ");
	return true;
}

static void start_diff(struct file_diff *diff)
{
	*diff->old_name.text = *diff->new_name.text = 0;
	diff->creates = diff->deletes = diff->renames = diff->copies = diff->has_crlf = false;
	diff->unsupported = NULL;
	diff->hunks = NO_BYTES;
}

static bool starts_with_names(struct bytes text)
{
	return starts_with(without_indent(line_take(&text)), "--- ") &&
	       starts_with(without_indent(line_take(&text)), "+++ ") &&
	       starts_with(without_indent(text), "@@ -");
}

static bool take_names_and_hunks(struct bytes *patch, struct file_diff *diff, struct error *err)
{
	SCOPED(hunk_fini) struct hunk hunk = { 0 };
	struct bytes old = without_indent(line_take(patch)), new = without_indent(line_take(patch));

	diff->has_crlf = new.data[new.size - 2] == '\r';
	old = without_indent(after(old, strlen("--- ")));
	new = without_indent(after(new, strlen("+++ ")));
	diff->creates |= starts_with(old, "/dev/null");
	diff->deletes |= starts_with(new, "/dev/null");
	if (!diff->renames && !diff->copies) {
		take_name(&old, " \r\n", true, &diff->old_name);
		take_name(&new, " \r\n", true, &diff->new_name);
	}
	if (!starts_with(*patch, "@@ -"))
		diff->unsupported = "it is indented";
	diff->hunks = *patch;
	while (starts_with(*patch, "@@ -"))
		if (!hunk_take(patch, diff->has_crlf, &hunk, err))
			return false;
	diff->hunks.size -= patch->size;
	return true;
}

bool file_diff_take(struct bytes *patch, struct file_diff *diff, bool *found, struct error *err)
{
	*found = true;
	start_diff(diff);
	while (patch->size) {
		if (starts_with_names(*patch))
			return take_names_and_hunks(patch, diff, err);

		struct bytes line = line_take(patch);
		if (starts_with(line, "@@ -"))
			return fail(err, ERR_BAD_INPUT, "a hunk does not say which file it is for");
		if (!take_prefix(&line, "diff --git "))
			continue;
		take_name(&line, " \r\n", true, &diff->old_name);
		line = without_indent(line);
		take_name(&line, " \r\n", true, &diff->new_name);
		for (struct bytes rest = *patch;
		     rest.size && read_git_header(line_take(&rest), diff);)
			*patch = rest;
		if (starts_with_names(*patch))
			return take_names_and_hunks(patch, diff, err);
		if (diff->creates || diff->deletes || diff->renames || diff->copies ||
		    diff->unsupported)
			return true;
		start_diff(diff);
	}
	*found = false;
	return true;
}
