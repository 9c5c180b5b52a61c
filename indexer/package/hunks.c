#include "indexer/package/hunks.h"

#include <inttypes.h>
#include <sys/param.h>

DEFINE_ARRAY(bytes);

/* Lines count from 0. */
struct patching {
	const struct bytes_array *lines;
	int64_t done;  /* the lines before this one have been copied or dropped */
	int64_t drift; /* how far the last hunk was from where it said */
	uint64_t *steps;
	struct buffer *out;
};

static bool matches_at(const struct patching *p, const struct hunk *hunk, int64_t at)
{
	ARRAY_FOREACH(wanted, &hunk->lines) {
		*p->steps -= *p->steps > 0;
		if (wanted->sign == '+')
			continue;

		struct bytes line = p->lines->items[at++];
		if (line.size != wanted->text.size + wanted->has_newline ||
		    (line.data[line.size - 1] == '\n') != wanted->has_newline ||
		    !bytes_start_with(line, wanted->text))
			return false;
	}
	return true;
}

static int64_t count_context(const struct hunk_line_array *lines, bool from_end)
{
	size_t count = 0;

	while (count < lines->count &&
	       lines->items[from_end ? lines->count - 1 - count : count].sign == ' ')
		count++;
	return (int64_t)count;
}

/* The nearest place that fits; of two, the later. */
static bool locate_hunk(const struct patching *p, const struct hunk *hunk, int64_t *at)
{
	int64_t leading = count_context(&hunk->lines, false);
	int64_t trailing = count_context(&hunk->lines, true);
	int64_t first = MAX(p->done - leading, 0);
	int64_t last = (int64_t)p->lines->count - (int64_t)hunk->old_count;

	if (!hunk->old_count)
		return *at >= first && *at <= last;
	/* diff gives less context on one side only where the file starts or ends. */
	if (leading < trailing && hunk->old_start <= 1)
		last = MIN(last, 0);
	else if (trailing < leading)
		first = MAX(first, last);
	if (first > last)
		return false;

	int64_t guess = MIN(MAX(*at, first), last);
	for (int64_t far = 0; *p->steps && (guess + far <= last || guess - far >= first); far++) {
		*at = guess + far;
		if (*at <= last && matches_at(p, hunk, *at))
			return true;
		*at = guess - far;
		if (far && *at >= first && matches_at(p, hunk, *at))
			return true;
	}
	return false;
}

/* A line that lacked its line feed gets one if it is no longer the last. */
static void put_line(struct buffer *out, struct bytes text, bool add_newline)
{
	if (out->size && out->data[out->size - 1] != '\n')
		buffer_append_text(out, "\n");
	buffer_append(out, text.data, text.size);
	if (add_newline)
		buffer_append_text(out, "\n");
}

static void copy_up_to(struct patching *p, int64_t line)
{
	for (; p->done < line; p->done++)
		put_line(p->out, p->lines->items[p->done], false);
}

static bool apply_hunk(struct patching *p, const struct hunk *hunk)
{
	/* A hunk without old lines names the line before it. */
	int64_t stated = (int64_t)hunk->old_start - (hunk->old_count > 0), at = stated + p->drift;

	if (!locate_hunk(p, hunk, &at))
		return false;
	p->drift = at - stated;
	ARRAY_FOREACH(line, &hunk->lines) {
		if (line->sign != ' ')
			copy_up_to(p, at);
		if (line->sign == '+')
			put_line(p->out, line->text, line->has_newline);
		p->done += line->sign == '-';
		at += line->sign != '+';
	}
	return true;
}

bool hunks_apply(const struct file_diff *diff, struct bytes text, uint64_t *steps,
		 struct buffer *out, struct error *err)
{
	AUTO_ARRAY struct bytes_array lines = { 0 };
	SCOPED(hunk_fini) struct hunk hunk = { 0 };
	struct patching patching = { &lines, .steps = steps, .out = out };
	struct bytes hunks = diff->hunks;

	*steps -= MIN(*steps, text.size / 64);
	/* An empty line marks the end, and is not counted. */
	for (bool more = true; more;) {
		struct bytes *line = array_extend(&lines, 1);

		if (!line)
			return fail_no_memory(err);
		*line = line_take(&text);
		more = line->size > 0;
	}
	lines.count--;
	*steps -= MIN(*steps, lines.count);
	for (size_t number = 1; hunks.size && *steps; number++) {
		if (!hunk_take(&hunks, diff->has_crlf, &hunk, err))
			return false;
		if (!apply_hunk(&patching, &hunk) && *steps)
			return fail(err, ERR_BAD_INPUT,
				    "hunk %zu, for line %" PRIu64 ", does not match the file",
				    number, hunk.old_start);
	}
	if (!*steps)
		return fail(err, ERR_LIMIT, "finding the places of its hunks takes too long");
	copy_up_to(&patching, (int64_t)lines.count);
	return buffer_check(out, err);
}
