#include "inspector/oops/line_reader.h"

#include "base/text.h"
#include "inspector/oops/line_formats.h"

enum {
	SILENCE_SECONDS = 5,  /* ends a report */
	RESTART_SECONDS = 30, /* a clock that goes back so far is that of another boot */
	CAUSE_SECONDS = 60,   /* a panic blames no report that is older */
};

static void add_to_task(struct logged_task *task, const struct logged_task *more)
{
	if (!*task->comm)
		memcpy(task->comm, more->comm, sizeof task->comm);
	task->pid = task->pid < 0 ? more->pid : task->pid;
	task->cpu = task->cpu < 0 ? more->cpu : task->cpu;
}

static void add_details(struct log_report *report, const struct line_fields *fields)
{
	add_to_task(&report->task, &fields->task);
	if (fields->has_address && !report->has_fault_address) {
		report->has_fault_address = true;
		report->fault_address = fields->address;
	}
}

/*
 * A panic is part of the oops that it ends, or of a cause that has yet to print its stack, and this
 * then returns true. Any other is a report of its own.
 */
static bool blame_for_panic(struct log_reader *reader)
{
	const char *line = reader->line.prefix.message;
	/* The heading was matched with its runs of spaces joined. */
	const char *message = strstr(line, "Kernel panic") ?: line;
	/* arm64 puts the name of the oops between. */
	bool ends_oops = strstr(message, ": Fatal exception");
	size_t index = ends_oops ? reader->last_death : reader->last_report;

	reader->has_panicked = true;
	if (!log_reader_is_open(reader, index))
		return false;

	struct log_report *cause = &reader->log->reports.items[index];
	struct report_progress *progress = &reader->progress.items[index];
	if ((!ends_oops && !panic_blames(message, cause->kind)) ||
	    reader->line.prefix.seconds > progress->seconds + CAUSE_SECONDS)
		return false;
	cause->panic = span_of(message);
	cause->fatal = true;
	if (ends_oops) {
		log_reader_join_report(reader, index);
		reader->printer->expects_task = true;
		register_dump_close(&progress->dump, cause, true);
	}
	return cause == log_reader_report(reader) && (ends_oops || !progress->has_stacks);
}

static bool read_heading(struct log_reader *reader, const struct line_format *format,
			 const struct line_fields *fields, struct error *err)
{
	if (format->kind == REPORT_PANIC && blame_for_panic(reader)) {
		reader->asking_report = reader->printer->report;
		return true;
	}
	if (format->kind != REPORT_PANIC && reader->has_panicked &&
	    boots_current(&reader->boots)->has_offset) {
		boots_restart(&reader->boots);
		log_reader_start_boot(reader);
	}

	struct report_progress *progress = log_reader_progress(reader);
	bool is_early = progress && !progress->has_stacks && !progress->has_task_line;
	bool continues = is_early && progress->awaits_die && format->type == LINE_DIE;
	if (!continues && !(is_early && progress->awaits_heading) &&
	    !log_reader_start_report(reader, err))
		return false;

	struct log_report *report = log_reader_report(reader);
	progress = log_reader_progress(reader);
	if (!continues) {
		report->kind = format->kind;
		report->title = span_of(reader->line.prefix.message);
		report->line = reader->line.number;
	}
	if (format->kind == REPORT_PANIC) {
		report->panic = report->title;
		reader->asking_report = reader->printer->report;
	}
	progress->awaits_heading = false;
	progress->awaits_die = format->type == LINE_FAULT || format->type == LINE_FATAL_FAULT;
	report->fatal = format->type == LINE_FATAL_FAULT || format->type == LINE_DIE ||
			format->kind == REPORT_PANIC;
	add_details(report, fields);
	reader->last_report = reader->printer->report;
	if (report->fatal && format->kind != REPORT_PANIC)
		reader->last_death = reader->last_report;
	return true;
}

/* Kinds that show the stacks of other tasks or CPUs. */
static bool lists_others(enum report_kind kind)
{
	return kind == REPORT_SYSRQ || kind == REPORT_HUNG_TASK || kind == REPORT_RCU_STALL ||
	       kind == REPORT_LOCKUP || kind == REPORT_PANIC || kind == REPORT_TRACE;
}

static bool read_call_trace(struct log_reader *reader, struct error *err)
{
	struct printer *printer = reader->printer;
	const char *message = reader->line.head.text, *words = strstr(message, "Call ");

	if (!printer_awaits_frames(printer))
		printer->stack_state = STACK_NONE;
	if (!log_reader_need_stack(reader, err))
		return false;
	printer->is_saved = printer->expects_task = false;
	printer->has_prefix = words && words > message;
	register_dump_close(&log_reader_progress(reader)->dump, log_reader_report(reader), false);
	return true;
}

static bool read_listed(struct log_reader *reader, enum line_type type,
			const struct logged_task *task, struct error *err)
{
	struct printer *printer = reader->printer;

	if (type == LINE_LISTED_CPU && log_reader_is_open(reader, reader->asking_report) &&
	    printer->report != reader->asking_report && reader->line.prefix.caller)
		log_reader_join_report(reader, reader->asking_report);

	const struct log_report *report = log_reader_report(reader);
	if ((!report || (!lists_others(report->kind) && !report->panic.length)) &&
	    !log_reader_start_report(reader, err))
		return false;

	/* "Task dump for CPU 1:" and the task that follows it are one stack. */
	if (type == LINE_LISTED_TASK && printer->expects_task && printer_awaits_frames(printer))
		add_to_task(&log_reader_stack(reader)->task, task);
	else
		log_reader_announce_stack(reader, reader->line.prefix.message, *task);
	printer->expects_task = type == LINE_LISTED_CPU;

	/* The registers of a stall are those of the first CPU that answers. */
	struct report_progress *progress = log_reader_progress(reader);
	report = log_reader_report(reader);
	register_dump_close(
		&progress->dump, report,
		(progress->has_task_line && progress->has_stacks) ||
			(!report_kind_is_stall(report->kind) && report->kind != REPORT_TRACE));
	return type == LINE_LISTED_CPU || log_reader_add_stack(reader, err);
}

static bool read_current_task(struct log_reader *reader, const struct logged_task *task,
			      struct error *err)
{
	struct printer *printer = reader->printer;
	struct report_progress *progress = log_reader_progress(reader);
	struct log_report *report = log_reader_report(reader);
	bool is_listed = report && printer->expects_task;

	/* A task's own dump_stack(), or the start of another CPU's report in the midst of this one.
	 */
	if (report && !is_listed &&
	    (progress->has_task_line || (progress->has_stacks && report->kind != REPORT_TRACE &&
					 lists_others(report->kind)))) {
		bool is_tangled = !progress->has_stacks && !lists_others(report->kind);

		report->interleaved |= is_tangled;
		report = is_tangled ? report : NULL;
	}
	if (!report && !log_reader_start_report(reader, err))
		return false;
	report = log_reader_report(reader);
	progress = log_reader_progress(reader);
	printer->expects_task = false;
	if (is_listed && printer_awaits_frames(printer))
		add_to_task(&log_reader_stack(reader)->task, task);
	else
		printer->stack_state = STACK_NONE;

	/* A second heading of another CPU may have come before this line. */
	bool is_other = report->task.pid >= 0 && report->task.pid != task->pid;
	if (!is_listed && is_other && report->kind == REPORT_WARNING)
		report->interleaved = true;
	if (!is_other && (!is_listed || report->kind != REPORT_SYSRQ) &&
	    report->kind != REPORT_HUNG_TASK)
		add_to_task(&report->task, task);
	progress->has_task_line = true;
	return true;
}

/* Reads x86's "<IRQ>" and "</IRQ>". Old kernels have "<EOI>" or "<<EOE>>", and a frame after it. */
static bool read_marks(struct log_reader *reader, struct error *err)
{
	struct printer *printer = reader->printer;
	const char *text = reader->line.prefix.message;

	while (*text == '<') {
		const char *name = text + strspn(text, "</");
		size_t length = strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_#2");

		if (length < 2 || name[length] != '>')
			break;
		if (text[1] == '/' || text_starts_with(name, "EO")) {
			*printer->mark = 0;
			if (text_starts_with(name, "TASK>"))
				printer->stack_state = STACK_NONE;
		} else if (log_reader_need_stack(reader, err)) {
			text_copy(printer->mark, sizeof printer->mark, name, length);
		} else {
			return false;
		}
		text = name + length + strspn(name + length, "> ");
		reader->line.prefix.message = text;
	}
	return true;
}

static void read_offset(struct log_reader *reader, const struct line_fields *fields)
{
	struct logged_kernel *boot = boots_current(&reader->boots);

	/* Two offsets are of two boots, and nothing shows where the second began. */
	reader->offsets_conflict |= boot->has_offset && boot->offset != fields->address;
	boot->has_offset = !reader->offsets_conflict;
	boot->offset = fields->address;
}

static void read_end(struct log_reader *reader, enum line_type type)
{
	const struct log_report *report = log_reader_report(reader);

	if (report && (type == LINE_END || report_kind_is_sanitizer(report->kind))) {
		reader->printer->end_line = reader->line.number;
		reader->printer->stack_state = STACK_NONE;
	}
}

/* The lines that matter only inside a report, and cannot fail. */
static void read_inner_line(struct log_reader *reader, enum line_type type,
			    const struct line_fields *fields)
{
	struct log_report *report = log_reader_report(reader);
	struct printer *printer = reader->printer;

	if (!report)
		return;
	if (type == LINE_DETAIL) {
		add_details(report, fields);
	} else if (type == LINE_ASKS_CPUS) {
		reader->asking_report = printer->report;
	} else if (type == LINE_AFTER_STACK) {
		if (!printer->expects_task && printer->stack_state == STACK_FRAMES)
			printer->stack_state = STACK_NONE;
	} else if (type == LINE_USER_DUMP) {
		printer->has_registers = true;
		register_dump_pass_over(&log_reader_progress(reader)->dump, report);
	} else {
		bool is_fault = type == LINE_FAULT_STACK;

		add_details(report,
			    &(struct line_fields){ UNKNOWN_TASK, is_fault, fields->address });
		log_reader_announce_stack(reader, reader->line.prefix.message, fields->task);
		printer->is_saved = true;
	}
}

static bool read_structure(struct log_reader *reader, struct error *err)
{
	struct line_fields fields;
	const struct line_format *format = line_format_find(&reader->line.head, &fields);

	if (format->type != LINE_OTHER && !reader->printer->is_late)
		reader->printer->seconds = reader->line.prefix.seconds;
	switch (format->type) {
	case LINE_OTHER:
		log_reader_read_dump_line(reader);
		return true;
	case LINE_HEADING:
	case LINE_FAULT:
	case LINE_FATAL_FAULT:
	case LINE_DIE:
		return read_heading(reader, format, &fields, err);
	case LINE_CUT_HERE:
		if (!log_reader_start_report(reader, err))
			return false;
		log_reader_progress(reader)->awaits_heading = true;
		return true;
	case LINE_END:
	case LINE_RULE:
		read_end(reader, format->type);
		return true;
	case LINE_CURRENT_TASK:
		return read_current_task(reader, &fields.task, err);
	case LINE_LISTED_TASK:
	case LINE_LISTED_CPU:
		return read_listed(reader, format->type, &fields.task, err);
	case LINE_CALL_TRACE:
		return read_call_trace(reader, err);
	case LINE_LAST_BRANCH:
		if (!log_reader_need_report(reader, err))
			return false;
		read_inner_line(reader, LINE_SAVED_STACK, &fields);
		reader->printer->history.next_is_pc = true;
		return true;
	case LINE_KERNEL_OFFSET:
		read_offset(reader, &fields);
		return true;
	case LINE_PSTORE_PART:
		/* A higher number is an older part, which does not go on from the one above it. */
		if (fields.task.pid != reader->pstore_part - 1)
			reader->first_open = reader->log->reports.count;
		reader->pstore_part = fields.task.pid;
		return true;
	default:
		read_inner_line(reader, format->type, &fields);
		return true;
	}
}

/* A line with another clock, as a program's or another host's, must not end a report by itself. */
static void follow_clock(struct log_reader *reader)
{
	int64_t now = reader->line.prefix.seconds, last = reader->printer->seconds;

	if (now < 0)
		return;
	reader->clock_went_back |= now + RESTART_SECONDS < reader->seconds;
	reader->seconds = now;
	reader->printer->is_late = last >= 0 && llabs(now - last) > SILENCE_SECONDS;
}

static bool read_kernel(struct log_reader *reader, struct error *err)
{
	const struct log_line *line = &reader->line;
	enum kernel_line named =
		boots_read_line(&reader->boots, line->text, line->prefix.message, line->next);

	if (named == NAMES_BOOT)
		log_reader_start_boot(reader);
	if (named == NAMES_KERNEL && log_reader_report(reader))
		log_reader_progress(reader)->boot = reader->boots.count - 1;
	return array_check(&reader->boots, err) &&
	       log_reader_check_count(reader, reader->boots.count, "boots", err);
}

bool line_reader_enter(struct log_reader *reader, size_t number, const char *text, const char *next,
		       struct error *err)
{
	struct log_line *line = &reader->line;

	line->number = number;
	line->text = text;
	line->next = next;
	line->prefix = log_prefix_read(text);
	*line->head.text = 0;
	if (!*line->prefix.message)
		return true;
	if (!log_reader_find_printer(reader, err))
		return false;
	follow_clock(reader);
	if (!log_reader_is_open(reader, reader->printer->report))
		log_reader_join_report(reader, NO_INDEX);
	if (!read_marks(reader, err))
		return false;
	line_head_init(&line->head, line->prefix.message);
	return (!*line->head.text || read_structure(reader, err)) && read_kernel(reader, err) &&
	       log_reader_keep_printer(reader, err);
}
