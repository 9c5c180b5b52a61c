#include "cli/dump/crash_report.h"

#include "base/text.h"
#include "inspector/oops/kernel_log.h"
#include "inspector/oops/oops.h"

void crash_report_fini(struct crash_report *report)
{
	answer_fini(&report->answer);
}

static const struct log_report *find_crash(const struct kernel_log *log)
{
	const struct log_report *crash = NULL;

	ARRAY_FOREACH(report, &log->reports) {
		if (report->panic.length)
			return report;
		if (report->fatal)
			crash = report;
	}
	return crash;
}

/* The module that `word`, which follows a "[", names alone; or NULL. */
static const struct loaded_module *find_named(const struct loaded_modules *modules,
					      const char *word)
{
	ARRAY_FOREACH(module, &modules->list)
		if (module->build_id.size && text_starts_with(word, module->name) &&
		    word[strlen(module->name)] == ']')
			return module;
	return NULL;
}

/* Makes each "f+0x1/0x2 [module]" say which build it means, as some kernels do themselves. */
static void append_with_ids(const char *text, const char *end, const struct loaded_modules *modules,
			    struct buffer *out)
{
	for (const char *line = text; text < end; text++) {
		const struct loaded_module *module =
			*text == '[' && memmem(line, (size_t)(text - line), "/0x", 3)
				? find_named(modules, text + 1)
				: NULL;

		buffer_append(out, text, 1);
		if (module) {
			buffer_printf(out, "%s %s", module->name,
				      build_id_format(&module->build_id).text);
			text += strlen(module->name);
		}
		if (*text == '\n' || *text == '[')
			line = text;
	}
}

/* Lines before it are left empty, so that its own keep their numbers. */
static void cut_out(const char *text, const struct log_report *crash,
		    const struct loaded_modules *modules, struct buffer *out)
{
	for (size_t line = 1; line < crash->line && strchr(text, '\n'); line++) {
		text = strchr(text, '\n') + 1;
		buffer_append_text(out, "\n");
	}

	const char *end = strstr(text, crash->panic.length ? "---[ end Kernel panic" : "---[ end ");
	append_with_ids(text, end ? strchrnul(end, '\n') : text + strlen(text), modules, out);
}

bool crash_report_ask(struct kernel_data *data, const struct buffer *log,
		      const struct loaded_modules *modules, struct crash_report *report,
		      struct error *err)
{
	SCOPED(kernel_log_fini) struct kernel_log contents = { 0 };
	struct question *question = data->question;

	if (!kernel_log_init(&contents, buffer_bytes(log), UINT32_MAX, err))
		return false;

	const struct log_report *crash = find_crash(&contents);
	report->others = contents.reports.count - (crash != NULL);
	if (!crash)
		return true;
	buffer_truncate(&question->body, 0);
	cut_out(buffer_text(log), crash, modules, &question->body);
	kernel_data_name_vmlinux(data, "kernel");
	json_add_text(question->parameters, "explain", "1");
	return buffer_check(&question->body, err) &&
	       question_ask(question, query_oops, &report->answer, err);
}
