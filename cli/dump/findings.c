#include "cli/dump/findings.h"

#include <inttypes.h>

#include "cli/dump/printk_log.h"

void findings_fini(struct findings *findings)
{
	if (findings->data.question)
		findings->data.question->local.hint = NULL;
	crash_report_fini(&findings->report);
	task_stacks_fini(&findings->stacks);
	loaded_modules_fini(&findings->modules);
	kernel_data_fini(&findings->data);
	buffer_fini(&findings->log);
	buffer_fini(&findings->problems);
}

/* Goes on without a part that this dump or this kernel cannot give. */
static bool do_without(struct findings *findings, const char *part, const struct error *err)
{
	if (err->kind != ERR_NOT_FOUND && err->kind != ERR_BAD_INPUT &&
	    err->kind != ERR_UNSUPPORTED)
		return false;
	buffer_printf(&findings->problems, "no %s: %s\n", part, err->message);
	return true;
}

/* A release alone may lead to another build, in which nothing is where the dump has it. */
static bool check_build(struct dump *dump, struct kernel_data *data, struct error *err)
{
	uint64_t dumped, linked;
	bool found;

	if (!dump_info(dump, "SYMBOL(init_uts_ns)", &dumped))
		return true;
	if (!kernel_data_optional_variable(data, "init_uts_ns", &linked, &found, err))
		return false;
	return !found || linked == dumped ||
	       fail(err, ERR_NOT_FOUND,
		    "the dump is of another build of Linux %s than %s: it has init_uts_ns at "
		    "0x%" PRIx64 ", not 0x%" PRIx64,
		    data->kernel->release, build_id_format(&data->kernel->build_id).text, dumped,
		    linked);
}

bool findings_find_vmlinux(struct dump *dump, struct kernel_data *data, struct error *err)
{
	bool has_id = data->kernel->build_id.size;

	return kernel_data_find_vmlinux(data, err) && (has_id || check_build(dump, data, err));
}

static bool find_kernel(struct findings *findings, struct dump *dump, char *const *files,
			size_t file_count, struct error *err)
{
	struct kernel_data *data = &findings->data;

	/* The log names the modules, which are then kept as a package is read for its vmlinux. */
	data->question->local.hint = &findings->log;
	for (size_t i = 0; i < file_count; i++)
		if (!question_add_file(data->question, files[i], NULL, NULL, err))
			return false;
	return findings_find_vmlinux(dump, data, err);
}

bool findings_gather(struct findings *findings, struct dump *dump, struct question *question,
		     char *const *files, size_t file_count, struct error *err)
{
	struct buffer *problems = &findings->problems;
	struct kernel_data *data = &findings->data;

	*data = (struct kernel_data){ question, dump_kernel(dump) };
	if ((!printk_log_read(dump, &findings->log, problems, err) &&
	     !do_without(findings, "log", err)) ||
	    !find_kernel(findings, dump, files, file_count, err) ||
	    (!loaded_modules_read(data, &findings->modules, err) &&
	     !do_without(findings, "modules", err)))
		return false;
	buffer_append_text(problems, buffer_text(&findings->modules.problems));
	if (!task_stacks_read(dump, data, &findings->modules, findings->all, &findings->stacks,
			      problems, err)) {
		task_stacks_fini(&findings->stacks);
		if (!do_without(findings, "tasks or backtraces", err))
			return false;
	}
	if (findings->with_report &&
	    !crash_report_ask(data, &findings->log, &findings->modules, &findings->report, err)) {
		answer_fini(&findings->report.answer);
		buffer_printf(problems, "no crash report: %s\n", err->message);
	}
	dump_describe_gaps(dump, problems);
	return buffer_check(problems, err);
}
