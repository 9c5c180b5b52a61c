#include <inttypes.h>
#include <limits.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/dump/findings.h"
#include "cli/dump/printk_log.h"
#include "cli/dump/task_printer.h"
#include "cli/oops/report_command.h"

enum {
	LINE_WIDTH = 100
};

/* Takes the next line of a buffer's text, which it changes; or NULL. */
static const char *next_line(char **rest)
{
	return *rest && **rest ? strsep(rest, "\n") : NULL;
}

static bool print_log(struct dump *dump, struct error *err)
{
	AUTO_BUFFER struct buffer log = { 0 }, problems = { 0 };
	bool done = printk_log_read(dump, &log, &problems, err) &&
		    fd_write(STDOUT_FILENO, buffer_bytes(&log), err);

	dump_describe_gaps(dump, &problems);
	log_lines(LOG_WARNING, buffer_text(&problems));
	return done;
}

static void print_kernel(const struct findings *findings, struct buffer *out)
{
	const struct booted_kernel *kernel = findings->data.kernel;

	buffer_append_text(out, "Linux ");
	text_append_printable(out, kernel->release);
	buffer_append_text(out, " on ");
	text_append_printable(out, kernel->arch.text);
	buffer_printf(out, "\n  build id %s, KASLR offset 0x%" PRIx64 "\n",
		      build_id_format(&kernel->build_id).text, kernel->offset);

	size_t line = out->size;
	buffer_printf(out, "  modules (%zu):", findings->modules.list.count);
	ARRAY_FOREACH(module, &findings->modules.list) {
		if (out->size - line + strlen(module->name) >= LINE_WIDTH) {
			line = out->size + 1;
			buffer_append_text(out, "\n   ");
		}
		buffer_append_text(out, " ");
		text_append_printable(out, module->name);
	}
	buffer_append_text(out, "\n\n");
}

static bool print_text(struct findings *findings, struct error *err)
{
	struct report_options options = report_options_of(findings->data.question);
	const struct crash_report *report = &findings->report;
	const struct dumped_task_array *tasks = &findings->stacks.tasks;
	char *rest = (char *)findings->problems.data;
	AUTO_BUFFER struct buffer out = { 0 };

	options.all = false;
	print_kernel(findings, &out);
	if (report->answer.json && !report_print(report->answer.json, &options, &out, err))
		return false;
	if (report->others)
		buffer_printf(&out, "%sThe log has %zu %sreport%s: pipe --log to relinfo oops.\n",
			      report->answer.json ? "\n" : "", report->others,
			      report->answer.json ? "more " : "", report->others > 1 ? "s" : "");
	if (tasks->count && !task_has_crashed(tasks->items))
		buffer_append_text(&out, "No task is known to have crashed.\n");
	if (!task_stacks_print(&findings->stacks, &options, &out, err))
		return false;
	buffer_append_text(&out, findings->problems.size ? "\n" : "");
	for (const char *line; (line = next_line(&rest));) {
		buffer_append_text(&out, "warning: ");
		text_append_printable(&out, line);
		buffer_append_text(&out, "\n");
	}
	return buffer_check(&out, err) && fd_write(STDOUT_FILENO, buffer_bytes(&out), err);
}

static void describe_kernel(struct findings *findings, cJSON *out)
{
	const struct booted_kernel *kernel = findings->data.kernel;
	char *rest = (char *)findings->problems.data;

	json_add_text(out, "release", kernel->release);
	json_add_build_id(out, "build_id", &kernel->build_id);
	json_add_text(out, "arch", kernel->arch.text);
	json_add_address(out, "kernel_offset", kernel->offset);

	cJSON *modules = cJSON_AddArrayToObject(out, "modules");
	ARRAY_FOREACH(module, &findings->modules.list) {
		cJSON *item = json_append_object(modules);

		cJSON_AddStringToObject(item, "name", module->name);
		json_add_build_id(item, "build_id", &module->build_id);

		cJSON *sections = cJSON_AddObjectToObject(item, "sections");
		ARRAY_FOREACH(section, &module->sections)
			json_add_address(sections, section->name, section->address);
	}

	cJSON *warnings = cJSON_AddArrayToObject(out, "warnings");
	for (const char *line; (line = next_line(&rest));)
		json_append_text(warnings, line);
	if (!cJSON_AddItemReferenceToObject(out, "oops", findings->report.answer.json))
		cJSON_AddNullToObject(out, "oops");
}

/* Prints `json` but for its last `dropped` characters, and then `after`. */
static bool print_part(const struct invocation *call, const cJSON *json, size_t dropped,
		       const char *after, struct error *err)
{
	SCOPED(answer_fini) struct answer part = { 0 };

	if (!json_print(json, &part.text, err))
		return false;
	buffer_truncate(&part.text, strcspn(buffer_text(&part.text), "\n") - dropped);
	buffer_append_text(&part.text, after);
	return buffer_check(&part.text, err) && answer_print(&part, call, NULL, err);
}

/* One task at a time, as a tree of thousands would take gigabytes. */
static bool print_json(struct findings *findings, const struct invocation *call, struct error *err)
{
	AUTO_JSON cJSON *head = cJSON_CreateObject();
	size_t count = findings->stacks.tasks.count;

	describe_kernel(findings, head);
	if (!print_part(call, head, strlen("}"), ",\"tasks\":[", err))
		return false;
	for (size_t i = 0; i < count; i++) {
		AUTO_JSON cJSON *task = cJSON_CreateObject();

		if (!task_stacks_describe(&findings->stacks, i, task, err) ||
		    !print_part(call, task, 0, i + 1 < count ? "," : "", err))
			return false;
	}
	return fd_write(STDOUT_FILENO, BYTES_LITERAL("]}\n"), err);
}

static bool run_vmcore(const struct invocation *call, struct error *err)
{
	bool as_json = invocation_flag(call, "json", 0), is_log = invocation_flag(call, "log", 0);
	AUTO(dump_free) struct dump *dump = NULL;
	SCOPED(question_fini) struct question question = { 0 };
	SCOPED(findings_fini)
	struct findings findings = { invocation_flag(call, "all", 0),
				     !invocation_flag(call, "no-report", 0) };

	if (is_log && (as_json || findings.all))
		return fail(err, ERR_BAD_REQUEST, "--log goes with neither --all nor --json");
	if (!dump_open(call->operands[0], &call->workspace, &dump, err))
		return false;
	if (is_log)
		return print_log(dump, err);
	return question_init(&question, call, err) &&
	       findings_gather(&findings, dump, &question, call->operands + 1,
			       (size_t)call->operand_count - 1, err) &&
	       (as_json ? print_json(&findings, call, err) : print_text(&findings, err));
}

const struct command vmcore_commands[] = {
	{
		"vmcore",
		"DUMP [FILE]...",
		1,
		INT_MAX,
		"explain a kernel's crash dump, with files or a server; the dump stays here",
		{
			{ "all", 0, NULL, "every task's backtrace, equal ones together" },
			{ "log", 0, NULL, "only the kernel's log, which needs no debuginfo" },
			{ "no-report", 0, NULL,
			  "no crash report, so that none of the log is sent" },
			{ "json", 0, NULL, "print JSON" },
			{ "with", 0, "FILE", "more to look in: a file, a folder or a package",
			  .repeatable = true },
			CLIENT_FLAGS,
		},
		run_vmcore,
		"# Why it crashed, with the server's debuginfo\n"
		"relinfo vmcore vmcore\n"
		"# Every task's backtrace, with no server\n"
		"relinfo vmcore --all vmcore packages/\n",
	},
	{ 0 },
};
