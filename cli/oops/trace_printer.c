#include "cli/oops/trace_printer.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/text.h"
#include "cli/fields.h"

enum {
	LABEL_WIDTH_MAX = 48,
	GIST_WIDTH = 32,
};

/* What the log called it, without the line's prefix. */
static const char *logged_name(const cJSON *result)
{
	const char *text = json_get_text(result, "text") ?: "", *start = strstr(text, "+0x");
	const char *separators = start ? " :(" : " ";

	/* A bare address may have its module after it. */
	if (!start && (!(start = strrchr(text, ' ')) || start[1] != '['))
		start = text + strlen(text);
	while (start > text && !strchr(separators, start[-1]))
		start--;
	return start;
}

static uint64_t result_hash(uint64_t hash, const cJSON *result)
{
	const char *address = json_get_text(result, "address");

	return hash_text(hash_text(hash, json_get_text(result, "build_id")),
			 address ?: logged_name(result));
}

bool results_are_alike(const cJSON *a, const cJSON *b)
{
	return result_hash(0, a) == result_hash(0, b);
}

static void collect(struct report_page *page, const cJSON *stack, bool with_guesses,
		    struct trace *trace)
{
	const cJSON *segment, *index, *result;

	trace->guesses = 0;
	cJSON_ArrayForEach(segment, json_get(stack, "segments"))
		cJSON_ArrayForEach(index, json_get(segment, "results")) {
			if (!(result = page_result(page, index)))
				continue;
			if (with_guesses || !cJSON_IsFalse(json_get(result, "reliable")))
				array_push(trace, (struct trace_row){
							  result, json_get_text(segment, "mark") });
			else
				trace->guesses++;
		}
}

void trace_collect(struct report_page *page, const cJSON *pc, const cJSON *stack,
		   struct trace *trace)
{
	trace->count = 0;
	if (pc)
		array_push(trace, (struct trace_row){ pc });

	size_t first = trace->count;
	collect(page, stack, page->options->all, trace);
	if (trace->count == first)
		collect(page, stack, true, trace);
	page->out->failed |= trace->failed;
	if (!first || trace->count == first)
		return;
	trace->items->mark = trace->items[1].mark;
	/* Some CPUs begin the trace with the pc. */
	if (results_are_alike(pc, trace->items[1].result))
		memmove(trace->items + 1, trace->items + 2,
			(--trace->count - 1) * sizeof *trace->items);
}

uint64_t trace_hash(const struct trace *trace)
{
	uint64_t hash = hash_number(0, trace->count);

	ARRAY_FOREACH(row, trace)
		hash = result_hash(hash, row->result);
	return hash;
}

/* The function, and for the outermost frame the offset and the module. */
static void append_label(const cJSON *result, const cJSON *frame, struct buffer *label)
{
	const char *symbol = json_get_text(result, "symbol");
	const char *module = json_get_text(result, "module");

	buffer_truncate(label, 0);
	if (cJSON_IsFalse(json_get(result, "reliable")))
		buffer_append_text(label, "? ");
	if (!frame) {
		text_append_printable(label, logged_name(result));
		return;
	}

	const char *name = frame_function(frame);
	if (frame->next) {
		text_append_printable(label, name);
		buffer_append_text(label, " (inlined)");
		return;
	}
	/* The offset is in the symbol, which may be a part such as f.cold. */
	text_append_printable(
		label, symbol && (text_starts_with(symbol, name) || !has_value(frame, "function"))
			       ? symbol
			       : name);
	if (symbol)
		buffer_printf(label, "+0x%" PRIx64, number_of(result, "symbol_offset"));
	if (module && !text_equal(module, "vmlinux"))
		print_field(result, " [", "module", "]", label);
}

static size_t label_width(const struct trace *trace, size_t limit)
{
	AUTO_BUFFER struct buffer label = { 0 };
	const cJSON *frame;
	size_t width = 0;

	for (size_t i = 0; i < limit; i++)
		cJSON_ArrayForEach(frame, json_get(trace->items[i].result, "frames")) {
			append_label(trace->items[i].result, frame, &label);
			if (label.size <= LABEL_WIDTH_MAX)
				width = MAX(width, label.size);
		}
	return width;
}

static void print_candidates(struct report_page *page, const cJSON *result)
{
	const cJSON *candidate;

	cJSON_ArrayForEach(candidate, json_get(result, "candidates")) {
		page_text(page, STYLE_FAINT, "      perhaps ");
		page_location(page, candidate, first_of(json_get(candidate, "frames")));
		buffer_append_text(page->out, "\n");
	}
}

static void print_result(struct report_page *page, const cJSON *result, size_t width,
			 bool is_interrupted)
{
	AUTO_BUFFER struct buffer label = { 0 };
	const cJSON *frame = first_of(json_get(result, "frames"));

	do {
		bool is_outermost = !frame || !frame->next;

		append_label(result, frame, &label);
		buffer_append_text(page->out, "    ");
		page_text(page, is_outermost ? STYLE_PLAIN : STYLE_FAINT, buffer_text(&label));
		if (has_value(frame, "file")) {
			page_pad(page, label.size, width);
			buffer_append_text(page->out, "  ");
			page_location(page, result, frame);
		}
		if (is_outermost && is_interrupted)
			page_text(page, STYLE_STRONG, "  <- interrupted");
		if (is_outermost)
			page_refer_to_notes(page, result);
		buffer_append_text(page->out, "\n");
	} while (frame && (frame = frame->next));
	print_candidates(page, result);
}

void trace_print(struct report_page *page, const struct trace *trace, size_t limit)
{
	size_t shown = trace->count - 1 <= limit ? trace->count : MIN(limit, trace->count);
	size_t width = label_width(trace, shown), guesses = limit == SIZE_MAX ? trace->guesses : 0;
	/* A few rows need no word that they are on the usual stack. */
	const char *mark = limit == SIZE_MAX ? "" : "TASK";

	for (size_t i = 0; i < shown; i++) {
		const cJSON *result = trace->items[i].result;

		if (trace->items[i].mark && !text_equal(mark, trace->items[i].mark)) {
			mark = trace->items[i].mark;
			page_style(page, STYLE_STRONG);
			buffer_printf(page->out, "   <%s>", printable_word(mark, "").text);
			page_style(page, STYLE_PLAIN);
			buffer_append_text(page->out, "\n");
		}
		print_result(page, result, width,
			     i && cJSON_IsFalse(json_get(result, "return_address")) &&
				     cJSON_IsTrue(json_get(result, "reliable")));
	}
	if (shown == trace->count && !guesses)
		return;
	page_style(page, STYLE_FAINT);
	if (shown < trace->count)
		buffer_printf(page->out, "    ... %zu more", trace->count - shown);
	else
		buffer_printf(page->out, "    ... and %zu that the kernel marked \"?\"", guesses);
	page_style(page, STYLE_PLAIN);
	buffer_append_text(page->out, "\n");
}

static const cJSON *outermost_frame(const cJSON *result)
{
	const cJSON *frame = first_of(json_get(result, "frames"));

	while (frame && frame->next)
		frame = frame->next;
	return frame;
}

/* These say that a task sleeps, and not why. */
static bool is_scheduler(const cJSON *result)
{
	static const char *const stems[] = { "schedule",      "__switch_to", "wait_for_co",
					     "__wait_for_co", "mutex_lock",  "msleep",
					     "rwsem_down_",   "show_stack",  "sched_show_task" };
	const char *name = json_get_text(result, "symbol") ?: logged_name(result);

	for (size_t i = 0; i < COUNT_OF(stems); i++)
		if (strstr(name, stems[i]))
			return true;
	return false;
}

void trace_print_gist(struct report_page *page, const struct trace *trace)
{
	AUTO_BUFFER struct buffer label = { 0 };
	size_t i = 0;

	if (!trace->count)
		return;
	while (i + 1 < trace->count && is_scheduler(trace->items[i].result))
		i++;

	const cJSON *result = trace->items[i].result, *frame = outermost_frame(result);
	append_label(result, frame, &label);
	page_text(page, STYLE_PLAIN, buffer_text(&label));
	if (has_value(frame, "file")) {
		page_pad(page, label.size, GIST_WIDTH);
		buffer_append_text(page->out, "  ");
	}
	page_location(page, result, frame);
	page_refer_to_notes(page, result);
}
