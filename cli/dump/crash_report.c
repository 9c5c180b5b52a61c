#include "cli/dump/crash_report.h"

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

/* Lines before it are left empty, so that its own keep their numbers. */
static void cut_out(const char *text, const struct log_report *crash, struct buffer *out)
{
	for (size_t line = 1; line < crash->line && strchr(text, '\n'); line++) {
		text = strchr(text, '\n') + 1;
		buffer_append_text(out, "\n");
	}

	const char *end = strstr(text, crash->panic.length ? "---[ end Kernel panic" : "---[ end ");
	buffer_append(out, text, end ? (size_t)(strchrnul(end, '\n') - text) : strlen(text));
}

bool crash_report_ask(struct kernel_data *data, const struct buffer *log,
		      struct crash_report *report, struct error *err)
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
	cut_out(buffer_text(log), crash, &question->body);
	kernel_data_name_vmlinux(data, "kernel");
	json_add_text(question->parameters, "explain", "1");
	return buffer_check(&question->body, err) &&
	       question_ask(question, query_oops, &report->answer, err);
}
