#include "cli/oops/report_page.h"

#include <inttypes.h>

#include "base/text.h"
#include "cli/fields.h"

void report_page_fini(struct report_page *page)
{
	array_fini(&page->results);
	array_fini(&page->notes);
	key_map_fini(&page->note_numbers);
	kernel_paths_fini(&page->paths);
}

const cJSON *page_result(const struct report_page *page, const cJSON *index)
{
	double number = cJSON_GetNumberValue(index);

	return number >= 0 && number < (double)page->results.count
		       ? page->results.items[(size_t)number]
		       : NULL;
}

void page_style(struct report_page *page, enum style style)
{
	static const char *const codes[] = {
		[STYLE_PLAIN] = "0",    [STYLE_STRONG] = "1", [STYLE_FAINT] = "2",
		[STYLE_ALARM] = "1;31", [STYLE_PLACE] = "36",
	};

	if (page->options->colours)
		buffer_printf(page->out, "\033[%sm", codes[style]);
}

void page_text(struct report_page *page, enum style style, const char *text)
{
	if (style != STYLE_PLAIN)
		page_style(page, style);
	text_append_printable(page->out, text ?: "");
	if (style != STYLE_PLAIN)
		page_style(page, STYLE_PLAIN);
}

void page_pad(struct report_page *page, size_t length, size_t width)
{
	buffer_printf(page->out, "%*s", length < width ? (int)(width - length) : 0, "");
}

void page_heading(struct report_page *page, const char *heading)
{
	buffer_append_text(page->out, "\n  ");
	page_text(page, STYLE_STRONG, heading);
}

void page_location(struct report_page *page, const cJSON *result, const cJSON *frame)
{
	const char *file = json_get_text(frame, "file");

	if (!file)
		return;
	page_style(page, STYLE_PLACE);
	kernel_paths_append(&page->paths, result, file, page->out);
	if (number_of(frame, "line"))
		buffer_printf(page->out, ":%" PRIu64, number_of(frame, "line"));
	page_style(page, STYLE_PLAIN);
}

static void refer_to_note(struct report_page *page, const char *note)
{
	uint64_t key = hash_text(0, note);
	struct error full;

	if (!key_map_find(&page->note_numbers, key) &&
	    (!array_add(&page->notes, &full, note) ||
	     !key_map_put(&page->note_numbers, key, page->notes.count, &full))) {
		page->out->failed = true;
		return;
	}
	page_style(page, STYLE_ALARM);
	buffer_printf(page->out, " [%" PRIu64 "]", *key_map_find(&page->note_numbers, key));
	page_style(page, STYLE_PLAIN);
}

void page_refer_to_notes(struct report_page *page, const cJSON *result)
{
	if (json_get_text(result, "error"))
		refer_to_note(page, json_get_text(result, "error"));
	if (json_get_text(result, "warning"))
		refer_to_note(page, json_get_text(result, "warning"));
}

void page_print_notes(struct report_page *page)
{
	if (page->notes_printed < page->notes.count)
		buffer_append_text(page->out, "\n");
	while (page->notes_printed < page->notes.count) {
		page_style(page, STYLE_ALARM);
		buffer_printf(page->out, "  [%zu] ", page->notes_printed + 1);
		page_style(page, STYLE_PLAIN);
		page_text(page, STYLE_PLAIN, page->notes.items[page->notes_printed++]);
		buffer_append_text(page->out, "\n");
	}
}
