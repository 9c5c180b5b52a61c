#include "cli/dump/task_printer.h"

#include <inttypes.h>

#include "base/text.h"
#include "cli/fields.h"
#include "cli/oops/trace_printer.h"

enum {
	LINE_WIDTH = 100
};

/* Tasks go by their index. That of the first is never one of `next`. */
struct group {
	size_t first, last, count;
};

struct groups {
	ARRAY(struct group) all;
	size_t *next; /* for each task, another of its group; or 0 */
};

static void groups_fini(struct groups *groups)
{
	array_fini(&groups->all);
	free(groups->next);
}

/* A task that runs stands alone. */
static bool find_groups(const struct task_stacks *stacks, struct groups *groups, struct error *err)
{
	SCOPED(key_map_fini) struct key_map by_hash = { 0 };

	if (!(groups->next = calloc(stacks->tasks.count + 1, sizeof *groups->next)))
		return fail_no_memory(err);
	for (size_t i = 0; i < stacks->tasks.count; i++) {
		uint64_t hash = stacks->tasks.items[i].running_on ? hash_number(0, i)
								  : task_stacks_hash(stacks, i);
		const uint64_t *index = key_map_find(&by_hash, hash);

		if (index && groups->all.items) {
			struct group *group = &groups->all.items[*index];

			groups->next[group->last] = i;
			group->last = i;
			group->count++;
		} else if (!key_map_put(&by_hash, hash, groups->all.count, err) ||
			   !array_add(&groups->all, err, (struct group){ i, i, 1 })) {
			return false;
		}
	}
	return true;
}

static void append_name(const struct dumped_task *task, struct buffer *out)
{
	text_append_printable(out, task->comm);
	buffer_printf(out, " (pid %" PRIu64 ")", task->pid);
}

static void print_heading(struct report_page *page, const struct task_stacks *stacks,
			  const struct groups *groups, const struct group *group)
{
	const struct dumped_task *task = &stacks->tasks.items[group->first];
	struct buffer *out = page->out;

	buffer_append_text(out, "\n");
	page_style(page, task_has_crashed(task) ? STYLE_ALARM : STYLE_STRONG);
	if (group->count > 1)
		buffer_printf(out, "%zu tasks", group->count);
	else
		append_name(task, out);
	if (task->running_on)
		buffer_printf(out, ", %s on CPU %" PRId64,
			      task_has_crashed(task) ? "crashed" : "running", task->cpu);
	else
		buffer_printf(out, ", state %c", task->state);
	page_style(page, STYLE_PLAIN);
	for (size_t i = group->first, left = group->count, line = 0; group->count > 1 && left--;
	     i = groups->next[i]) {
		if (!line || out->size - line > LINE_WIDTH - sizeof task->comm) {
			line = out->size;
			buffer_append_text(out, "\n ");
		}
		buffer_append_text(out, " ");
		append_name(&stacks->tasks.items[i], out);
		buffer_append_text(out, left ? "," : "");
	}
	buffer_append_text(out, "\n");
}

/* The printer of traces takes the fields of /oops. */
static void word_as_logged(cJSON *result)
{
	AUTO_BUFFER struct buffer text = { 0 };
	uint64_t offset;

	print_field(result, "", json_get_text(result, "symbol") ? "symbol" : "address", "", &text);
	if ((offset = number_of(result, "symbol_offset")))
		buffer_printf(&text, "+0x%" PRIx64, offset);
	print_field(result, " [", "module", "]", &text);
	json_add_text(result, "text", buffer_text(&text));
	cJSON_AddBoolToObject(result, "reliable", !cJSON_IsTrue(json_get(result, "uncertain")));
	cJSON_AddBoolToObject(result, "return_address",
			      !cJSON_IsTrue(json_get(result, "interrupted")));
}

static bool print_stack(struct report_page *page, const struct task_stacks *stacks, size_t task,
			struct error *err)
{
	AUTO_JSON cJSON *described = cJSON_CreateObject();
	SCOPED(answer_fini) struct answer parsed = { 0 };
	AUTO_ARRAY struct trace trace = { 0 };
	cJSON *result;

	if (!task_stacks_describe(stacks, task, described, err) ||
	    !answer_set(&parsed, described, err))
		return false;
	cJSON_ArrayForEach(result, json_get(parsed.json, "results")) {
		word_as_logged(result);
		if (!kernel_paths_learn(&page->paths, result, err) ||
		    !array_add(&trace, err, (struct trace_row){ result }))
			return false;
	}
	trace_print(page, &trace, SIZE_MAX);
	if (!text_equal(json_get_text(parsed.json, "end") ?: "", "outermost")) {
		page_text(page, STYLE_ALARM, trace.count ? "    ends early: " : "    no frames: ");
		print_field(parsed.json, "", "end_detail", "\n", page->out);
	}
	page_print_notes(page);
	return true;
}

bool task_stacks_print(const struct task_stacks *stacks, const struct report_options *options,
		       struct buffer *out, struct error *err)
{
	SCOPED(report_page_fini) struct report_page page = { options, out };
	SCOPED(groups_fini) struct groups groups = { 0 };

	if (!find_groups(stacks, &groups, err))
		return false;
	ARRAY_FOREACH(group, &groups.all) {
		print_heading(&page, stacks, &groups, group);
		if (!print_stack(&page, stacks, group->first, err))
			return false;
	}
	return buffer_check(out, err);
}
