#include "cli/oops/report_printer.h"

#include <inttypes.h>

#include "base/text.h"
#include "cli/fields.h"
#include "cli/oops/machine_printer.h"
#include "cli/oops/source_printer.h"
#include "cli/oops/stacks_printer.h"
#include "cli/oops/trace_printer.h"

enum {
	BRIEF_REPORTS_MAX = 10, /* on each side of the leading one */
	SOURCES_MAX = 12,
	RULE_WIDTH = 78,
};

struct listed_report {
	const cJSON *report;
	struct trace mentions; /* its results that are in no stack, such as those of its title */
	size_t repeats;        /* later reports that are like it */
	bool is_repeat;
};
DEFINE_ARRAY(listed_report);

bool report_may_colour(void)
{
	return isatty(STDOUT_FILENO) && !*(getenv("NO_COLOR") ?: "") &&
	       !text_equal(getenv("TERM") ?: "dumb", "dumb");
}

static void listed_reports_fini(struct listed_report_array *reports)
{
	ARRAY_FOREACH(each, reports)
		array_fini(&each->mentions);
	array_fini(reports);
}

static const cJSON *pc_of(const struct report_page *page, const cJSON *report)
{
	return page_result(page, json_get(report, "pc_result"));
}

static bool is_fatal(const cJSON *report)
{
	return cJSON_IsTrue(json_get(report, "fatal"));
}

static bool note_stacked(const struct report_page *page, const cJSON *report,
			 struct key_map *stacked, struct error *err)
{
	const cJSON *stack, *segment, *index, *result;

	cJSON_ArrayForEach(stack, json_get(report, "stacks"))
		cJSON_ArrayForEach(segment, json_get(stack, "segments"))
			cJSON_ArrayForEach(index, json_get(segment, "results"))
				if ((result = page_result(page, index)) &&
				    !key_map_put(stacked, (uintptr_t)result, 0, err))
					return false;
	return true;
}

/* A title, and the summary after an oops, repeat the pc. */
static bool repeats_pc(const cJSON *result, const cJSON *pc)
{
	return pc && results_are_alike(result, pc);
}

static bool list_reports(struct report_page *page, const cJSON *answer,
			 struct listed_report_array *reports, struct error *err)
{
	SCOPED(key_map_fini) struct key_map stacked = { 0 };
	const cJSON *item;

	cJSON_ArrayForEach(item, json_get(answer, "results"))
		if (!array_add(&page->results, err, item) ||
		    !kernel_paths_learn(&page->paths, item, err))
			return false;
	cJSON_ArrayForEach(item, json_get(answer, "reports"))
		if (!array_add(reports, err, (struct listed_report){ item }) ||
		    !note_stacked(page, item, &stacked, err))
			return false;
	cJSON_ArrayForEach(item, json_get(answer, "results")) {
		uint64_t index = number_of(item, "report");

		if (index < reports->count && !key_map_find(&stacked, (uintptr_t)item) &&
		    !repeats_pc(item, pc_of(page, reports->items[index].report)) &&
		    !array_add(&reports->items[index].mentions, err, (struct trace_row){ item }))
			return false;
	}
	return true;
}

/* The first fatal one; or else the first complaint; or else the first. */
static struct listed_report *find_lead(const struct listed_report_array *reports)
{
	ARRAY_FOREACH(each, reports)
		if (is_fatal(each->report))
			return each;
	ARRAY_FOREACH(each, reports)
		if (!text_lists_word("sysrq trace", json_get_text(each->report, "kind") ?: "trace"))
			return each;
	return reports->items;
}

static bool find_repeats(struct report_page *page, struct listed_report_array *reports,
			 struct error *err)
{
	SCOPED(key_map_fini) struct key_map first = { 0 };

	ARRAY_FOREACH(each, reports) {
		const cJSON *report = each->report, *pc = pc_of(page, report);
		bool has_trace = pc || first_of(json_get(report, "stacks"));
		uint64_t key = hash_number(stacks_hash(page, report, pc), is_fatal(report));

		key = hash_text(key, json_get_text(report, has_trace ? "kind" : "title"));

		const uint64_t *position = key_map_find(&first, key);
		if (position)
			reports->items[*position].repeats++;
		else if (!key_map_put(&first, key, (uint64_t)(each - reports->items), err))
			return false;
		each->is_repeat = position;
	}
	return true;
}

static void print_title(struct report_page *page, const struct listed_report *listed,
			enum detail detail)
{
	const cJSON *report = listed->report;
	struct buffer *out = page->out;

	page_text(page, is_fatal(report) ? STYLE_ALARM : STYLE_STRONG,
		  json_get_text(report, "title") ?: "A trace with no heading");
	buffer_append_text(out, "\n  ");
	page_style(page, STYLE_FAINT);
	if (is_fatal(report))
		buffer_append_text(out, "fatal, ");
	print_field(report, "in ", "comm", has_value(report, "pid") ? " " : ", ", out);
	if (has_value(report, "pid"))
		buffer_printf(out, "(pid %" PRIu64 "), ", number_of(report, "pid"));
	if (has_value(report, "cpu"))
		buffer_printf(out, "CPU %" PRIu64 ", ", number_of(report, "cpu"));
	if (detail == DETAIL_FULL)
		print_field(report, "Linux ", "release", ", ", out);
	buffer_printf(out, "log line %" PRIu64, number_of(report, "log_line"));
	if (listed->repeats)
		buffer_printf(out, ", and %zu more like it", listed->repeats);
	page_style(page, STYLE_PLAIN);
	buffer_append_text(out, "\n");
	if (!text_equal(json_get_text(report, "panic") ?: "", json_get_text(report, "title") ?: ""))
		print_field(report, "  then: ", "panic", "\n", out);
	print_field(report, "  warning: ", "warning", "\n", out);
}

/* Only its line says what such an address is: a link register, or where a lock was taken. */
static void print_mentions(struct report_page *page, const struct listed_report *listed)
{
	bool has_stacks = first_of(json_get(listed->report, "stacks")), has_heading = false;

	ARRAY_FOREACH(row, &listed->mentions) {
		if (has_stacks &&
		    number_of(row->result, "log_line") == number_of(listed->report, "log_line"))
			continue;
		if (!has_heading)
			page_heading(page, "Other addresses");
		buffer_append_text(page->out, has_heading ? "   " : "\n   ");
		has_heading = true;
		page_text(page, STYLE_FAINT, json_get_text(row->result, "text"));
		buffer_append_text(page->out, "\n");
		trace_print(page, &(struct trace){ row, .count = 1 }, 1);
	}
}

static void print_report(struct report_page *page, const struct listed_report *listed,
			 enum detail detail)
{
	const cJSON *report = listed->report, *pc = pc_of(page, report);
	const cJSON *place = pc ?: listed->mentions.count ? listed->mentions.items->result : NULL;
	bool is_full = detail == DETAIL_FULL;

	print_title(page, listed, detail);
	machine_print_cause(page, report);
	if (is_full) {
		source_print(page, place);
		machine_print_variables(page, report);
	} else {
		source_print_briefly(page, place);
	}
	stacks_print(page, report, pc, detail);
	if (is_full || !first_of(json_get(report, "stacks")))
		print_mentions(page, listed);
	if (is_full) {
		machine_print_code(page, report);
		machine_print_registers(page, report);
	}
	page_print_notes(page);
}

static void print_rule(struct report_page *page, const char *heading)
{
	buffer_append_text(page->out, "\n");
	page_style(page, STYLE_FAINT);
	buffer_printf(page->out, "--- %s ", heading);
	for (size_t i = strlen(heading) + strlen("---  "); i < RULE_WIDTH; i++)
		buffer_append_text(page->out, "-");
	page_style(page, STYLE_PLAIN);
	buffer_append_text(page->out, "\n");
}

static void print_others(struct report_page *page, const char *heading,
			 const struct listed_report *first, const struct listed_report *end)
{
	size_t shown = 0, left_out = 0;

	for (const struct listed_report *each = first; each < end; each++) {
		if (each->is_repeat)
			continue;
		if (shown >= BRIEF_REPORTS_MAX && !page->options->all && !is_fatal(each->report)) {
			left_out += 1 + each->repeats;
			continue;
		}
		if (!shown++)
			print_rule(page, heading);
		buffer_append_text(page->out, "\n");
		print_report(page, each, page->options->all ? DETAIL_FULL : DETAIL_BRIEF);
	}
	if (left_out)
		buffer_printf(page->out, "\n... %zu more reports; --all shows them\n", left_out);
}

bool report_print(const cJSON *answer, const struct report_options *options, struct buffer *out,
		  struct error *err)
{
	SCOPED(report_page_fini)
	struct report_page page = { options, out, .sources_left = SOURCES_MAX };
	SCOPED(listed_reports_fini) struct listed_report_array reports = { 0 };

	if (!list_reports(&page, answer, &reports, err) ||
	    (!options->all && !find_repeats(&page, &reports, err)))
		return false;
	print_field(answer, "warning: ", "warning", reports.count ? "\n\n" : "\n", out);
	if (reports.count) {
		const struct listed_report *lead = find_lead(&reports);

		print_report(&page, lead, DETAIL_FULL);
		print_others(&page, "Later in the log", lead + 1, reports.items + reports.count);
		print_others(&page, "Earlier in the log", reports.items, lead);
	} else if (!has_value(answer, "warning")) {
		buffer_append_text(out, "the log holds no report\n");
	}
	return buffer_check(out, err);
}
