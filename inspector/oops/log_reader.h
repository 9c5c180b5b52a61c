/* Where the reading of a log stands: the report and the stack that each of its callers is in. */
#pragma once

#include "base/key_map.h"
#include "inspector/oops/boots.h"
#include "inspector/oops/entry_use.h"
#include "inspector/oops/log_prefix.h"
#include "inspector/oops/register_dump.h"

/* What is kept of a report while it is read. */
struct report_progress {
	size_t boot;
	int64_t seconds; /* of its first line, or -1 */
	struct register_dump dump;
	size_t warning_entry; /* that of its heading, or NO_INDEX */
	bool awaits_heading;  /* after "cut here" */
	bool awaits_die;
	bool has_task_line, has_stacks, has_entries;
	size_t index; /* once those with nothing in them are left out */
};

enum stack_state {
	STACK_NONE,
	STACK_ANNOUNCED, /* `next` will be added with its first frame */
	STACK_EMPTY,
	STACK_FRAMES,
};

/* A task or CPU that prints; or all of them, in a log that does not tell them apart. */
struct printer {
	size_t report;   /* or NO_INDEX */
	int64_t seconds; /* of the last line that was of the report, or -1 */
	bool is_late;    /* this line's time is too far from that to be of the report */
	/* The line that ended `report`, or 0. x86 then repeats the pc of an oops. */
	size_t end_line;

	enum stack_state stack_state;
	size_t stack;
	struct log_stack next;
	bool is_saved;      /* the stack: see entry_use_decide() */
	bool has_prefix;    /* one that we do not know came before "Call Trace:" */
	bool has_registers; /* in the middle of the stack */
	bool expects_task;  /* of the CPU that was just listed */
	char mark[STACK_MARK_SIZE];
	struct trace_history history;
};

struct log_line {
	size_t number;
	const char *text, *next;
	struct log_prefix prefix;
	struct line_head head;
};

struct log_reader {
	struct kernel_log *log;
	uint64_t limit;
	struct log_line line;
	struct logged_kernel_array boots;
	ARRAY(struct report_progress) progress; /* one for each of the log's reports */
	ARRAY(struct printer) printers;
	struct key_map printer_of_caller;
	struct printer *printer; /* of this line */
	size_t last_report;      /* the last with a heading in this boot, or NO_INDEX */
	size_t last_death;       /* the last of those that killed its task */
	size_t asking_report;    /* the last that had other CPUs print their stacks */
	size_t first_open; /* reports before this one are of an earlier boot, or part of pstore */
	int64_t seconds;   /* of the last line that had a time */
	int64_t pstore_part;
	bool has_panicked;
	bool clock_went_back; /* so the next report is of another boot */
	bool offsets_conflict;
	bool has_names; /* the kernel of this boot has printed a function's */
};

/* `limit` bounds the entries, and roughly the reports and stacks. */
MUST_CHECK bool log_reader_init(struct log_reader *reader, struct kernel_log *log, uint64_t limit,
				struct error *err);
void log_reader_fini(struct log_reader *reader);

/* The report that the current line is in, or NULL. Both are good until the next call that can fail.
 */
struct log_report *log_reader_report(const struct log_reader *reader);
struct report_progress *log_reader_progress(const struct log_reader *reader);

/* Chooses the current line's printer. Once that has a report, it must be kept to be found again. */
MUST_CHECK bool log_reader_find_printer(struct log_reader *reader, struct error *err);
MUST_CHECK bool log_reader_keep_printer(struct log_reader *reader, struct error *err);

/* Bounds the number of reports, stacks and the like. */
MUST_CHECK bool log_reader_check_count(const struct log_reader *reader, size_t count,
				       const char *what, struct error *err);

/* Ends every report. */
void log_reader_start_boot(struct log_reader *reader);

/* Whether more lines may belong to a report, which may be NO_INDEX. */
bool log_reader_is_open(const struct log_reader *reader, size_t report);

/* These put the printer in a report: a given one or NO_INDEX, a new one, or a new one if it is in
 * none. */
void log_reader_join_report(struct log_reader *reader, size_t report);
MUST_CHECK bool log_reader_start_report(struct log_reader *reader, struct error *err);
MUST_CHECK bool log_reader_need_report(struct log_reader *reader, struct error *err);

/* Offers the current line to its report's dump of registers and code. */
void log_reader_read_dump_line(struct log_reader *reader);

/* A stack is announced, which the second does if there is none, and added once it proves to be one.
 */
void log_reader_announce_stack(struct log_reader *reader, const char *title,
			       struct logged_task task);
MUST_CHECK bool log_reader_need_stack(struct log_reader *reader, struct error *err);
MUST_CHECK bool log_reader_add_stack(struct log_reader *reader, struct error *err);

/* The printer must have one. */
struct log_stack *log_reader_stack(const struct log_reader *reader);

/* Whether it has a stack with no frames yet. */
bool printer_awaits_frames(const struct printer *printer);

/* Whether a trace has begun, in which a dump of registers is of something that was interrupted. */
bool printer_is_in_trace(const struct printer *printer);

/* Completes the log. */
MUST_CHECK bool log_reader_finish(struct log_reader *reader, struct error *err);
