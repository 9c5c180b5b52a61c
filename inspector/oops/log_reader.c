#include "inspector/oops/log_reader.h"

#include <inttypes.h>

enum {
	SPARE_PARTS =
		65536, /* how many more reports, stacks or callers than entries there may be */
};

static const struct printer new_printer = { NO_INDEX, -1 };

bool log_reader_init(struct log_reader *reader, struct kernel_log *log, uint64_t limit,
		     struct error *err)
{
	*reader = (struct log_reader){ log, limit, .last_report = NO_INDEX, .last_death = NO_INDEX,
				       .asking_report = NO_INDEX };
	if (!array_add(&reader->boots, err, (struct logged_kernel){ 0 }) ||
	    !array_add(&reader->printers, err, new_printer))
		return false;
	reader->printer = reader->printers.items;
	return true;
}

void log_reader_fini(struct log_reader *reader)
{
	array_fini(&reader->boots);
	array_fini(&reader->progress);
	array_fini(&reader->printers);
	key_map_fini(&reader->printer_of_caller);
}

bool log_reader_check_count(const struct log_reader *reader, size_t count, const char *what,
			    struct error *err)
{
	return count < SPARE_PARTS || count - SPARE_PARTS < reader->limit ||
	       fail(err, ERR_TOO_LARGE,
		    "the log has far more %s than the limit of %" PRIu64
		    " addresses in one batch (--max-addresses)",
		    what, reader->limit);
}

bool log_reader_is_open(const struct log_reader *reader, size_t report)
{
	return report != NO_INDEX && report >= reader->first_open;
}

struct log_report *log_reader_report(const struct log_reader *reader)
{
	const struct printer *printer = reader->printer;

	return log_reader_is_open(reader, printer->report) && !printer->end_line &&
			       !printer->is_late
		       ? &reader->log->reports.items[printer->report]
		       : NULL;
}

struct report_progress *log_reader_progress(const struct log_reader *reader)
{
	return log_reader_report(reader) ? &reader->progress.items[reader->printer->report] : NULL;
}

void log_reader_join_report(struct log_reader *reader, size_t report)
{
	*reader->printer = (struct printer){ report, reader->line.prefix.seconds };
}

bool log_reader_start_report(struct log_reader *reader, struct error *err)
{
	struct kernel_log *log = reader->log;
	struct log_report report = { .title = span_of(reader->line.prefix.message),
				     .line = reader->line.number,
				     .task = UNKNOWN_TASK,
				     .pc_entry = NO_INDEX };

	if (reader->clock_went_back) {
		boots_restart(&reader->boots);
		log_reader_start_boot(reader);
	}

	struct report_progress progress = { reader->boots.count - 1, reader->line.prefix.seconds,
					    .warning_entry = NO_INDEX };

	if (!log_reader_check_count(reader, log->reports.count, "reports", err) ||
	    !array_add(&reader->progress, err, progress) || !array_add(&log->reports, err, report))
		return false;
	log_reader_join_report(reader, log->reports.count - 1);
	return true;
}

bool log_reader_need_report(struct log_reader *reader, struct error *err)
{
	return log_reader_report(reader) || log_reader_start_report(reader, err);
}

void log_reader_start_boot(struct log_reader *reader)
{
	reader->first_open = reader->log->reports.count;
	reader->has_panicked = reader->has_names = false;
	reader->clock_went_back = reader->offsets_conflict = false;
}

void log_reader_announce_stack(struct log_reader *reader, const char *title,
			       struct logged_task task)
{
	struct printer *printer = reader->printer;

	printer->stack_state = STACK_ANNOUNCED;
	printer->next =
		(struct log_stack){ printer->report, reader->line.number, span_of(title), task };
	printer->is_saved = printer->has_prefix = printer->has_registers = false;
	printer->history.callee.length = 0;
	*printer->mark = 0;
}

bool printer_awaits_frames(const struct printer *printer)
{
	return printer->stack_state == STACK_ANNOUNCED || printer->stack_state == STACK_EMPTY;
}

struct log_stack *log_reader_stack(const struct log_reader *reader)
{
	struct printer *printer = reader->printer;

	return printer->stack_state == STACK_ANNOUNCED ? &printer->next
						       : &reader->log->stacks.items[printer->stack];
}

/* A stack with no title is that of the report's task. */
bool log_reader_need_stack(struct log_reader *reader, struct error *err)
{
	if (!log_reader_need_report(reader, err))
		return false;
	if (reader->printer->stack_state == STACK_NONE)
		log_reader_announce_stack(reader, "", (struct logged_task)UNKNOWN_TASK);
	return true;
}

bool log_reader_add_stack(struct log_reader *reader, struct error *err)
{
	struct printer *printer = reader->printer;

	if (printer->stack_state != STACK_ANNOUNCED)
		return true;
	printer->stack = reader->log->stacks.count;
	printer->stack_state = STACK_EMPTY;
	log_reader_progress(reader)->has_stacks = true;
	return log_reader_check_count(reader, printer->stack, "stacks", err) &&
	       array_add(&reader->log->stacks, err, printer->next);
}

bool printer_is_in_trace(const struct printer *printer)
{
	return printer->stack_state != STACK_NONE && !printer->expects_task &&
	       (printer->stack_state != STACK_ANNOUNCED || !printer->next.title.length ||
		printer->is_saved || *printer->mark);
}

void log_reader_read_dump_line(struct log_reader *reader)
{
	struct report_progress *progress = log_reader_progress(reader);
	struct log_report *report = log_reader_report(reader);
	struct printer *printer = reader->printer;
	const char *message = reader->line.prefix.message;

	if (!report)
		return;
	if (progress->awaits_heading && !report->message.length)
		report->title = report->message = span_of(message);
	if (code_rows_start(message) && !printer->has_registers &&
	    printer->stack_state == STACK_FRAMES)
		printer->stack_state = STACK_NONE;
	if (register_dump_read(&progress->dump, report, message, &reader->line.head))
		printer->seconds = reader->line.prefix.seconds;
}

/* A line that names no caller, such as one that mail wrapped, is of the one before it. */
bool log_reader_find_printer(struct log_reader *reader, struct error *err)
{
	uint64_t caller = reader->line.prefix.caller;
	const uint64_t *known = caller ? key_map_find(&reader->printer_of_caller, caller) : NULL;
	size_t index = known ? *known : (size_t)(reader->printer - reader->printers.items);

	/* Most callers print no report, and need nothing kept. */
	if (caller && !known) {
		index = reader->printers.count - 1;
		if (reader->printers.items[index].report != NO_INDEX) {
			if (!array_add(&reader->printers, err, new_printer))
				return false;
			index++;
		}
		reader->printers.items[index] = new_printer;
	}
	reader->printer = &reader->printers.items[index];
	return true;
}

bool log_reader_keep_printer(struct log_reader *reader, struct error *err)
{
	uint64_t caller = reader->line.prefix.caller;

	return !caller || reader->printer->report == NO_INDEX ||
	       (log_reader_check_count(reader, reader->printers.count, "callers", err) &&
		key_map_put(&reader->printer_of_caller, caller,
			    (uint64_t)(reader->printer - reader->printers.items), err));
}

/* Most keys of sysrq print no stack, and people put a line "CPU:" anywhere to name the kernel. */
static bool is_empty(const struct log_report *report, const struct report_progress *progress)
{
	return (report->kind == REPORT_TRACE || report->kind == REPORT_SYSRQ) &&
	       !progress->has_entries && !progress->has_stacks && !report->registers.count &&
	       !report->code.size;
}

static bool finish_reports(struct log_reader *reader, struct error *err)
{
	struct kernel_log *log = reader->log;
	size_t kept = 0;

	ARRAY_FOREACH(report, &log->reports)
		if (!array_check(&report->registers, err))
			return false;
	for (size_t i = 0; i < log->reports.count; i++) {
		struct report_progress *progress = &reader->progress.items[i];
		struct log_report *report = &log->reports.items[i];

		register_dump_finish(&progress->dump, report);
		report->kernel = reader->boots.items[progress->boot];
		progress->index = kept;
		if (is_empty(report, progress))
			array_fini(&report->registers);
		else
			log->reports.items[kept++] = *report;
	}
	log->reports.count = kept;
	return true;
}

bool log_reader_finish(struct log_reader *reader, struct error *err)
{
	struct kernel_log *log = reader->log;

	if (!finish_reports(reader, err))
		return false;
	ARRAY_FOREACH(stack, &log->stacks) {
		stack->report = reader->progress.items[stack->report].index;
		if (!stack->title.length)
			stack->task = log->reports.items[stack->report].task;
	}
	ARRAY_FOREACH(entry, &log->entries) {
		entry->report = reader->progress.items[entry->report].index;
		entry->kernel = log->reports.items[entry->report].kernel;
	}
	log->kernel = *boots_current(&reader->boots);
	return true;
}
