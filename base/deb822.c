#include "base/deb822.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

/* The Build-Ids of the largest packages take under 1 MiB. */
enum {
	PARAGRAPH_MAX = 16 << 20
};

void deb822_fini(struct deb822 *file)
{
	buffer_fini(&file->fields);
}

static size_t leading_space(const uint8_t *at, const uint8_t *end)
{
	size_t length = 0;

	while (at + length < end && isspace(at[length]))
		length++;
	return length;
}

struct bytes deb822_without_signature(struct bytes text)
{
	static const char signature[] = "\n-----BEGIN PGP SIGNATURE-----";
	size_t blank = text.size ? leading_space(text.data, text.data + text.size) : 0;

	if (blank == text.size ||
	    !bytes_start_with(BYTES(text.data + blank, text.size - blank),
			      BYTES_LITERAL("-----BEGIN PGP SIGNED MESSAGE-----")))
		return text;

	const uint8_t *end = memmem(text.data, text.size, signature, strlen(signature));

	/* The headers of the signature end with an empty line. */
	for (const uint8_t *at = text.data + blank;
	     end && at < end && (at = memchr(at, '\n', (size_t)(end - at)));) {
		at++;
		if (memchr(at, '\n', leading_space(at, end)))
			return BYTES(at, (size_t)(end - at));
	}
	return BYTES("", 0);
}

static bool fail_at_line(const struct deb822 *file, const char *fault, struct error *err)
{
	return fail(err, ERR_BAD_INPUT, "line %" PRIu64 ": %s", file->line_number, fault);
}

/* Appends a line to `fields`, with its newline if it has one. */
static bool append_line(struct deb822 *file, struct error *err)
{
	file->line_number++;
	for (const uint8_t *end = NULL; !end;) {
		if (!file->unread.size) {
			file->unread.data = file->chunk;
			if (!file->in->read(file->in, file->chunk, sizeof file->chunk,
					    &file->unread.size, err))
				return false;
			if (!file->unread.size)
				break;
			if (memchr(file->chunk, 0, file->unread.size))
				return fail(err, ERR_BAD_INPUT,
					    "it is not text: it holds NUL bytes");
		}
		end = memchr(file->unread.data, '\n', file->unread.size);

		size_t size = end ? (size_t)(end + 1 - file->unread.data) : file->unread.size;
		buffer_append(&file->fields, file->unread.data, size);
		file->unread = BYTES(file->unread.data + size, file->unread.size - size);
		if (file->fields.size > PARAGRAPH_MAX)
			return fail_at_line(file, "the paragraph is larger than 16 MiB", err);
	}
	return buffer_check(&file->fields, err);
}

/* Makes the line at `start`, which is trimmed and not empty, a field or a part of the last one. */
static bool take_line(struct deb822 *file, size_t start, struct error *err)
{
	char *line = (char *)file->fields.data + start, *colon = strchr(line, ':');

	if (isblank((uint8_t)*line)) {
		if (!start)
			return fail_at_line(file, "it is indented, but follows no field", err);
		line[-1] = '\n';
	} else if (colon) {
		*colon = 0;
	} else {
		return fail_at_line(file, "it is no field: it has no colon", err);
	}
	buffer_append(&file->fields, "", 1);
	return buffer_check(&file->fields, err);
}

bool deb822_next(struct deb822 *file, struct error *err)
{
	struct buffer *fields = &file->fields;

	for (buffer_truncate(fields, 0);;) {
		size_t start = fields->size;

		if (!append_line(file, err))
			return false;

		size_t end = fields->size;
		if (end == start)
			return true;

		bool is_comment = fields->data[start] == '#';
		while (end > start && (is_comment || isspace(fields->data[end - 1])))
			end--;
		buffer_truncate(fields, end);
		if (end == start && start && !is_comment)
			return true;
		if (end > start && !take_line(file, start, err))
			return false;
	}
}

bool deb822_read_first(struct deb822 *file, struct reader *in, struct error *err)
{
	file->in = in;

	bool done = deb822_next(file, err);
	file->in = NULL;
	return done;
}

const char *deb822_get(const struct deb822 *file, const char *name)
{
	const char *at = buffer_text(&file->fields), *end = at + file->fields.size;

	while (at < end) {
		const char *value = at + strlen(at) + 1;

		if (strcasecmp(at, name) == 0)
			return value + strspn(value, " \t");
		at = value + strlen(value) + 1;
	}
	return "";
}
