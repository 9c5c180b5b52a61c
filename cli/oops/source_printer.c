#include "cli/oops/source_printer.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/text.h"
#include "cli/fields.h"

enum {
	LINES_AROUND = 2,
	LINE_SHOWN_MAX = 240,
	TAB_WIDTH = 8,
};

static bool read_source(struct report_page *page, const cJSON *result, const cJSON *frame,
			struct buffer *source, struct error *err)
{
	struct build_id id;

	if (!page->sources_left)
		return fail(err, ERR_LIMIT, "enough files have been read for one report");
	page->sources_left--;
	return build_id_parse(json_get_text(result, "build_id") ?: "", &id, err) &&
	       page->options->read_source(page->options->context, &id, json_get_text(frame, "file"),
					  source, err);
}

/* The start of a line, from 1; or NULL. */
static const char *find_line(const struct buffer *source, uint64_t number)
{
	const char *line = buffer_text(source);

	while (line && --number)
		if ((line = strchr(line, '\n')))
			line++;
	return line && *line ? line : NULL;
}

static void print_line(struct report_page *page, const char *line, uint64_t number, bool is_marked)
{
	char text[LINE_SHOWN_MAX + TAB_WIDTH];
	size_t length = 0;

	for (; *line && *line != '\n' && *line != '\r' && length < LINE_SHOWN_MAX; line++)
		do
			text[length++] = (char)(*line == '\t' ? ' ' : *line);
		while (*line == '\t' && length % TAB_WIDTH);
	text[length] = '\0';
	page_text(page, is_marked ? STYLE_ALARM : STYLE_PLAIN, is_marked ? "  > " : "    ");
	page_style(page, STYLE_FAINT);
	buffer_printf(page->out, "%5" PRIu64 " |%s", number, length ? " " : "");
	page_style(page, STYLE_PLAIN);
	page_text(page, is_marked ? STYLE_STRONG : STYLE_PLAIN, text);
	buffer_append_text(page->out, "\n");
}

static bool print_lines(struct report_page *page, const cJSON *result, const cJSON *frame,
			uint64_t around, struct error *err)
{
	AUTO_BUFFER struct buffer source = { 0 };
	uint64_t marked = number_of(frame, "line");
	const char *line;

	if (!read_source(page, result, frame, &source, err))
		return false;
	if (!find_line(&source, marked))
		return fail(err, ERR_NOT_FOUND, "the file has fewer lines: is it another version?");
	for (uint64_t number = marked - MIN(around, marked - 1);
	     number <= marked + around && (line = find_line(&source, number)); number++)
		print_line(page, line, number, number == marked);
	return true;
}

static bool has_source(const struct report_page *page, const cJSON *frame)
{
	return page->options->read_source && json_get_text(frame, "file") &&
	       number_of(frame, "line");
}

/* The innermost frame that is not in a header, or else the innermost. */
static const cJSON *frame_outside_headers(const cJSON *result)
{
	const cJSON *frame;

	cJSON_ArrayForEach(frame, json_get(result, "frames"))
		if (!text_ends_with(json_get_text(frame, "file") ?: ".h", ".h"))
			return frame;
	return first_of(json_get(result, "frames"));
}

static void print_frame(struct report_page *page, const cJSON *result, const cJSON *frame,
			const char *heading)
{
	struct error cause;

	if (!has_source(page, frame))
		return;
	page_heading(page, heading);
	buffer_append_text(page->out, " ");
	page_text(page, STYLE_STRONG, frame_function(frame));
	buffer_append_text(page->out, " at ");
	page_location(page, result, frame);
	page_refer_to_notes(page, result);
	buffer_append_text(page->out, "\n");
	if (print_lines(page, result, frame, LINES_AROUND, &cause))
		return;
	page_text(page, STYLE_FAINT, "    no source: ");
	page_text(page, STYLE_FAINT, cause.message);
	buffer_append_text(page->out, "\n");
}

void source_print(struct report_page *page, const cJSON *result)
{
	const cJSON *innermost = first_of(json_get(result, "frames"));
	const cJSON *caller = frame_outside_headers(result);

	print_frame(page, result, innermost, "In");
	if (caller != innermost)
		print_frame(page, result, caller, "Inlined into");
}

void source_print_briefly(struct report_page *page, const cJSON *result)
{
	const cJSON *frame = first_of(json_get(result, "frames"));
	size_t before = page->out->size;
	struct error ignored;

	buffer_append_text(page->out, "\n");
	if (!has_source(page, frame) || !print_lines(page, result, frame, 0, &ignored))
		buffer_truncate(page->out, before);
}
