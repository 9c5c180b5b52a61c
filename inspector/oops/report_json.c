#include "inspector/oops/report_json.h"

#include "base/text.h"

enum {
	TITLE_MAX = 512
};

/* Where the next entry of a stack goes. */
struct open_stack {
	cJSON *segments, *results;
	const char *mark;
};

static void add_line(cJSON *object, const char *key, struct span line)
{
	char text[TITLE_MAX];

	text_copy(text, sizeof text, line.start ?: "", line.length);
	json_add_text(object, key, text);
}

static void add_task(cJSON *object, const struct logged_task *task)
{
	json_add_text(object, "comm", task->comm);
	json_add_uint_if(object, "pid", task->pid >= 0, (uint64_t)task->pid);
	json_add_uint_if(object, "cpu", task->cpu >= 0, (uint64_t)task->cpu);
}

static void describe_report(const struct log_report *report, cJSON *object)
{
	json_add_text(object, "kind", report_kind_name(report->kind));
	add_line(object, "title", report->title);
	add_line(object, "message", report->message);
	cJSON_AddBoolToObject(object, "fatal", report->fatal);
	add_line(object, "panic", report->panic);
	json_add_text(object, "release", report->kernel.release);
	json_add_build_id(object, "build_id", &report->kernel.build_id);
	json_add_text(
		object, "arch",
		report->arch
			? arch_name_in(report->arch, report->is_64_bit, report->big_endian).text
			: NULL);
	add_task(object, &report->task);
	json_add_uint(object, "log_line", report->line);
	json_add_address_if(object, "fault_address", report->has_fault_address,
			    report->fault_address);
	json_add_uint_if(object, "pc_result", report->pc_entry != NO_INDEX, report->pc_entry);
	if (report->interleaved)
		json_add_text(
			object, "warning",
			"the lines of several CPUs are mixed here, so registers and code are left "
			"out, and a stack may hold frames of another");

	cJSON *registers = cJSON_AddObjectToObject(object, "registers");
	ARRAY_FOREACH(known, &report->registers)
		json_add_address(registers, known->name, known->value);
}

static void add_entry(struct open_stack *stack, const char *mark, size_t index)
{
	if (!stack->mark || !text_equal(stack->mark, mark)) {
		cJSON *segment = json_append_object(stack->segments);

		json_add_text(segment, "mark", mark);
		stack->results = cJSON_AddArrayToObject(segment, "results");
		stack->mark = mark;
	}

	cJSON *number = cJSON_CreateNumber((double)index);
	if (!cJSON_AddItemToArray(stack->results, number))
		cJSON_Delete(number);
}

bool reports_describe(const struct kernel_log *log, cJSON *reports, struct error *err)
{
	AUTO_ARRAY ARRAY(cJSON *) lists = { 0 };
	AUTO_ARRAY ARRAY(struct open_stack) stacks = { 0 };

	ARRAY_FOREACH(report, &log->reports) {
		cJSON *object = json_append_object(reports);

		describe_report(report, object);
		if (!array_add(&lists, err, cJSON_AddArrayToObject(object, "stacks")))
			return false;
	}
	ARRAY_FOREACH(stack, &log->stacks) {
		cJSON *object = json_append_object(
			stack->report < lists.count ? lists.items[stack->report] : NULL);

		add_line(object, "title", stack->title);
		add_task(object, &stack->task);
		json_add_uint(object, "log_line", stack->line);
		if (!array_add(&stacks, err,
			       (struct open_stack){ cJSON_AddArrayToObject(object, "segments") }))
			return false;
	}
	for (size_t i = 0; i < log->entries.count; i++) {
		const struct log_entry *entry = &log->entries.items[i];

		if (entry->stack < stacks.count)
			add_entry(&stacks.items[entry->stack], entry->mark, i);
	}
	return true;
}
