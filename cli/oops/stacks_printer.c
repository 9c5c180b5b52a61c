#include "cli/oops/stacks_printer.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/text.h"
#include "cli/fields.h"
#include "cli/oops/trace_printer.h"

enum {
	NAMES_SHOWN = 3,
	TASKS_WIDTH = 26,
};

/* How much is shown: traces, the rows of each, and then groups of tasks that get a line each. */
struct allowance {
	size_t traces, rows, lines;
};

/* The first three go by the state that the kernel printed for a task. */
enum urgency {
	URGENCY_ASLEEP,
	URGENCY_RUNNING,
	URGENCY_BLOCKED,
	URGENCY_OTHER,
	URGENCY_PC,
};

/* The stacks that have one trace. */
struct group {
	const cJSON *stacks[NAMES_SHOWN];
	const cJSON *pc;
	size_t count, order;
	enum urgency urgency;
};
DEFINE_ARRAY(group);

static enum urgency urgency_of(const cJSON *stack)
{
	const char *state = strstr(json_get_text(stack, "title") ?: "", "state:");

	if (!state)
		return URGENCY_OTHER;
	state += strlen("state:");
	return *state == 'D' ? URGENCY_BLOCKED : *state == 'R' ? URGENCY_RUNNING : URGENCY_ASLEEP;
}

static int by_urgency(const void *left, const void *right)
{
	const struct group *a = left, *b = right;

	return (int)b->urgency - (int)a->urgency ?: COMPARE(a->order, b->order);
}

static void collect_groups(struct report_page *page, const cJSON *report, const cJSON *pc,
			   struct group_array *groups)
{
	SCOPED(key_map_fini) struct key_map positions = { 0 };
	AUTO_ARRAY struct trace trace = { 0 };
	const cJSON *stack;
	struct error full;

	cJSON_ArrayForEach(stack, json_get(report, "stacks")) {
		bool has_pc = pc && number_of(stack, "log_line") >= number_of(pc, "log_line");
		struct group group = { { stack }, has_pc ? TAKE(pc) : NULL, 1, groups->count };

		trace_collect(page, group.pc, stack, &trace);
		group.urgency = has_pc ? URGENCY_PC : urgency_of(stack);

		/* Such as KASAN's "Allocated by" and "Freed by" stay apart. */
		uint64_t key = hash_text(
			hash_number(trace_hash(&trace), group.urgency),
			group.urgency < URGENCY_OTHER ? NULL : json_get_text(stack, "title"));
		const uint64_t *position = key_map_find(&positions, key);
		if (position && *position < groups->count) {
			struct group *known = &groups->items[*position];

			if (known->count++ < NAMES_SHOWN)
				known->stacks[known->count - 1] = stack;
		} else if (trace.count && (!array_add(groups, &full, group) ||
					   !key_map_put(&positions, key, group.order, &full))) {
			page->out->failed = true;
		}
	}
	if (pc)
		array_push(groups, (struct group){ .pc = pc, .count = 1, .urgency = URGENCY_PC });
	page->out->failed |= groups->failed;
	array_sort(groups, by_urgency);
}

static void append_task(const cJSON *stack, struct buffer *out)
{
	print_field(stack, "", "comm", "", out);
	if (has_value(stack, "pid"))
		buffer_printf(out, "%s(pid %" PRIu64 ")", has_value(stack, "comm") ? " " : "",
			      number_of(stack, "pid"));
}

static const char *state_of(const struct group *group)
{
	static const char *const states[] = { "asleep", "running", "blocked" };

	return group->urgency < COUNT_OF(states) ? states[group->urgency] : NULL;
}

static void print_heading(struct report_page *page, const cJSON *report, const struct group *group)
{
	const cJSON *stack = group->stacks[0];
	const char *title = json_get_text(stack, "title"), *state = state_of(group);
	bool is_another =
		has_value(stack, "pid") &&
		(!has_value(report, "pid") || number_of(stack, "pid") != number_of(report, "pid") ||
		 number_of(stack, "cpu") != number_of(report, "cpu"));

	if (title && !state && !strcasestr(title, "call trace")) {
		page_heading(page, title);
	} else {
		page_heading(page, "Stack");
		for (size_t i = 0; (is_another || state) && i < MIN(group->count, NAMES_SHOWN);
		     i++) {
			buffer_append_text(page->out, i ? ", " : " of ");
			append_task(group->stacks[i], page->out);
		}
		if (is_another && group->count == 1 && has_value(stack, "cpu"))
			buffer_printf(page->out, " on CPU %" PRIu64, number_of(stack, "cpu"));
	}
	if (group->count > (is_another || state ? NAMES_SHOWN : 1))
		buffer_printf(page->out, " (%zu in all)", group->count);
	buffer_printf(page->out, "%s%s\n", state ? ", " : "", state ?: "");
}

static void print_line(struct report_page *page, const struct group *group,
		       const struct trace *trace)
{
	size_t start;

	buffer_printf(page->out, "    %-7s  ", state_of(group) ?: "");
	start = page->out->size;
	if (group->count == 1) {
		append_task(group->stacks[0], page->out);
	} else {
		print_field(group->stacks[0], "", "comm", " and ", page->out);
		buffer_printf(page->out, "%zu more", group->count - 1);
	}
	page_pad(page, page->out->size - start, TASKS_WIDTH);
	buffer_append_text(page->out, "  ");
	trace_print_gist(page, trace);
	buffer_append_text(page->out, "\n");
}

static struct allowance allowance_of(const struct report_page *page, const cJSON *report,
				     enum detail detail)
{
	bool lists_tasks = text_equal(json_get_text(report, "kind") ?: "", "sysrq") &&
			   cJSON_GetArraySize(json_get(report, "stacks")) > 3;

	if (page->options->all)
		return (struct allowance){ SIZE_MAX, SIZE_MAX, 0 };
	if (detail == DETAIL_FULL)
		return (struct allowance){ 12, SIZE_MAX, lists_tasks ? SIZE_MAX : 12 };
	return (struct allowance){ lists_tasks ? 0 : 3, 4, 6 };
}

void stacks_print(struct report_page *page, const cJSON *report, const cJSON *pc,
		  enum detail detail)
{
	struct allowance allowed = allowance_of(page, report, detail);
	AUTO_ARRAY struct group_array groups = { 0 };
	AUTO_ARRAY struct trace trace = { 0 };
	size_t traces = 0, lines = 0, left_out = 0;

	collect_groups(page, report, pc, &groups);
	ARRAY_FOREACH(group, &groups) {
		bool is_idle = group->urgency == URGENCY_ASLEEP && traces && !page->options->all;

		trace_collect(page, group->pc, group->stacks[0], &trace);
		if (traces < allowed.traces && !is_idle) {
			traces++;
			if (detail == DETAIL_FULL || groups.count > 1)
				print_heading(page, report, group);
			else
				buffer_append_text(page->out, "\n");
			trace_print(page, &trace, allowed.rows);
		} else if (lines < allowed.lines) {
			if (!lines++) {
				if (traces)
					page_heading(page, "Other stacks");
				buffer_append_text(page->out, "\n");
			}
			print_line(page, group, &trace);
		} else {
			left_out += group->count;
		}
	}
	if (!left_out)
		return;
	page_style(page, STYLE_FAINT);
	buffer_printf(page->out, "    ... %zu more; --all shows them", left_out);
	page_style(page, STYLE_PLAIN);
	buffer_append_text(page->out, "\n");
}

uint64_t stacks_hash(struct report_page *page, const cJSON *report, const cJSON *pc)
{
	AUTO_ARRAY struct trace trace = { 0 };
	const cJSON *stack;

	trace_collect(page, pc, NULL, &trace);

	uint64_t hash = trace_hash(&trace);
	cJSON_ArrayForEach(stack, json_get(report, "stacks")) {
		trace_collect(page, NULL, stack, &trace);
		hash = hash_number(hash, trace_hash(&trace));
	}
	return hash;
}
