/* What the parts of the report printer share. Running out of memory is sticky, in `out`. */
#pragma once

#include "cli/oops/kernel_paths.h"
#include "cli/oops/report_options.h"

enum style {
	STYLE_PLAIN,
	STYLE_STRONG,
	STYLE_FAINT,
	STYLE_ALARM,
	STYLE_PLACE,
};

struct report_page {
	const struct report_options *options;
	struct buffer *out;
	ARRAY(const cJSON *) results;
	struct kernel_paths paths;
	unsigned sources_left; /* how many more files may be asked for */

	/* Errors and warnings are numbered, and each is spelled out once. */
	struct key_map note_numbers;
	struct string_array notes;
	size_t notes_printed;
};

void report_page_fini(struct report_page *page);

/* The result that a number in the answer refers to, or NULL. */
const cJSON *page_result(const struct report_page *page, const cJSON *index);

/* What follows has this style. Return to STYLE_PLAIN before the line ends. */
void page_style(struct report_page *page, enum style style);

/* Appends untrusted text, which may be NULL, in a style. */
void page_text(struct report_page *page, enum style style, const char *text);

/* Appends spaces to take `length` characters to `width`. */
void page_pad(struct report_page *page, size_t length, size_t width);

/* Starts a part of a report, after an empty line, and leaves its line open. */
void page_heading(struct report_page *page, const char *heading);

/* Appends such as "mm/slub.c:120". */
void page_location(struct report_page *page, const cJSON *result, const cJSON *frame);

/* Appends such as " [1]" for the result's error and warning, if it has any. */
void page_refer_to_notes(struct report_page *page, const cJSON *result);

/* Spells out those that are new. */
void page_print_notes(struct report_page *page);

/* What a frame's function is called; never NULL. */
static inline const char *frame_function(const cJSON *frame)
{
	return json_get_text(frame, "demangled") ?: json_get_text(frame, "function") ?: "??";
}

/* The first item of an array or object, which may be NULL. */
static inline const cJSON *first_of(const cJSON *list)
{
	return list ? list->child : NULL;
}
