#include "inspector/oops/entry_reader.h"

#include <inttypes.h>

enum {
	SUMMARY_WITHIN = 8 /* lines of the end of an oops */
};

static bool is_dump_pc(const struct mention *mention)
{
	return mention->role == MENTION_PC || mention->role == MENTION_FIRST_PC;
}

/* After its end, x86 prints the first oops's registers once more. */
static bool reopen_for_summary(struct log_reader *reader, const struct mention *mention)
{
	struct printer *printer = reader->printer;

	if (!printer->end_line || printer->is_late || mention->role != MENTION_PC ||
	    !reader->log->reports.items[printer->report].fatal ||
	    (!reader->line.prefix.caller &&
	     reader->line.number > printer->end_line + SUMMARY_WITHIN))
		return false;
	printer->end_line = 0;
	register_dump_close(&log_reader_progress(reader)->dump, log_reader_report(reader), true);
	return true;
}

static bool is_frame(const struct printer *printer, const struct mention *mention)
{
	enum mention_role role = mention->role;

	if (role == MENTION_CALLER)
		return printer->has_prefix && printer->stack_state != STACK_NONE;
	if (is_dump_pc(mention) || role == MENTION_LINK)
		return printer_is_in_trace(printer) && !printer->is_saved;
	return role != MENTION_WARNING && role != MENTION_INSTRUCTION;
}

/* A stall's registers come in the middle of its trace. So do an old warning's, if it panics. */
static bool awaits_pc_in_trace(const struct log_reader *reader)
{
	const struct log_report *report = log_reader_report(reader);

	return report->pc_entry == NO_INDEX &&
	       (report_kind_is_stall(report->kind) || report->kind == REPORT_WARNING);
}

static bool is_at(const struct log_reader *reader, const struct log_entry *entry, size_t other)
{
	return other != NO_INDEX &&
	       mention_same_place(&entry->mention, &reader->log->entries.items[other].mention);
}

static void note_pc(struct log_reader *reader, const struct log_entry *entry)
{
	struct log_report *report = log_reader_report(reader);
	struct report_progress *progress = log_reader_progress(reader);
	bool in_trace = entry->stack != NO_INDEX;
	bool is_own =
		!in_trace ||
		(awaits_pc_in_trace(reader) &&
		 (report->kind != REPORT_WARNING || is_at(reader, entry, progress->warning_entry)));

	reader->printer->has_registers |= in_trace;
	if (!is_own)
		register_dump_pass_over(&progress->dump, report);
	if (progress->dump.closed || is_at(reader, entry, report->pc_entry))
		return;
	/* KFENCE's heading stands in for a dump that it seldom prints. */
	if (report->pc_entry == NO_INDEX || report->kind == REPORT_KFENCE)
		report->pc_entry = reader->log->entries.count;
	else
		report->interleaved = true;
}

/* A list of pcs, as from grep, is one report for each. */
static bool is_another_pc(const struct log_reader *reader, const struct mention *mention)
{
	const struct log_report *report = log_reader_report(reader);

	return report && report->kind == REPORT_TRACE &&
	       report->title.start != reader->line.prefix.message && is_dump_pc(mention) &&
	       !printer_is_in_trace(reader->printer) && !printer_awaits_frames(reader->printer) &&
	       report->pc_entry != NO_INDEX &&
	       !mention_same_place(mention, &reader->log->entries.items[report->pc_entry].mention);
}

static bool place_in_stack(struct log_reader *reader, struct log_entry *entry, struct error *err)
{
	struct printer *printer = reader->printer;
	struct report_progress *progress = log_reader_progress(reader);

	if (!log_reader_need_stack(reader, err) || !log_reader_add_stack(reader, err))
		return false;
	printer->stack_state = STACK_FRAMES;
	printer->expects_task = false;
	entry->stack = printer->stack;
	memcpy(entry->mark, printer->mark, sizeof entry->mark);
	register_dump_close(&progress->dump, log_reader_report(reader), false);
	progress->dump.closed |= progress->has_task_line && !awaits_pc_in_trace(reader) &&
				 entry->mention.role != MENTION_PC;
	if (progress->warning_entry != NO_INDEX && entry_use_is_warn_call(entry))
		reader->log->entries.items[progress->warning_entry].is_pc = false;
	return true;
}

static bool place_entry(struct log_reader *reader, const struct mention *mention, struct span text,
			struct error *err)
{
	struct kernel_log *log = reader->log;
	struct printer *printer = reader->printer;

	if (log->entries.count >= reader->limit)
		return fail(err, ERR_TOO_LARGE,
			    "the log has more addresses than the limit of %" PRIu64
			    " in one batch (--max-addresses)",
			    reader->limit);

	bool is_summary = reopen_for_summary(reader, mention);
	if (!log_reader_report(reader) || (!is_summary && is_another_pc(reader, mention))) {
		if (!log_reader_start_report(reader, err))
			return false;
		log_reader_read_dump_line(reader);
	}

	struct log_entry entry = { *mention, text, reader->line.number, .report = printer->report,
				   .stack = NO_INDEX };
	if (is_frame(printer, mention) && !place_in_stack(reader, &entry, err))
		return false;
	entry_use_decide(&printer->history, &entry, printer->is_saved);
	if (is_dump_pc(mention))
		note_pc(reader, &entry);
	if (mention->role == MENTION_WARNING)
		log_reader_progress(reader)->warning_entry = log->entries.count;
	log_reader_progress(reader)->has_entries = true;
	printer->seconds = reader->line.prefix.seconds;
	if (is_summary)
		printer->end_line = reader->line.number;
	return array_add(&log->entries, err, entry) && log_reader_keep_printer(reader, err);
}

/* An entry's text goes from the end of the one before it, and the last takes the rest of the line.
 */
static bool add_entry(struct log_reader *reader, const char *start, const struct mention *mention,
		      bool is_last, struct error *err)
{
	start += strspn(start, " ");

	struct span text = { start, is_last ? strlen(start) : (size_t)(mention->end - start) };
	return place_entry(reader, mention, text, err);
}

/*
 * A kernel that has names prints a bare address only for what is not its own code: a stale word of
 * the stack, a program, or a jump to nowhere.
 */
static bool is_worth_a_result(const struct log_reader *reader, const struct mention *mention)
{
	const struct log_report *report = log_reader_report(reader);
	uint64_t address = mention->address;

	if (!reader->has_names || *mention->module)
		return true;
	if (is_dump_pc(mention))
		return address >> 63 || !report ||
		       (report->pc_entry == NO_INDEX &&
			reader->printer->stack_state != STACK_FRAMES);
	return mention->reliable && (address >> 63 || address >> 31 == 1);
}

static bool find_mention(const struct log_reader *reader, const char *text, bool bare,
			 struct mention *mention)
{
	return bare ? mention_find_bare(text, log_reader_report(reader), mention)
		    : mention_find(text, reader->line.next, mention);
}

/* The pc of a CPU that prints it among its registers only. */
static bool read_bare_pc(struct log_reader *reader, struct error *err)
{
	const struct log_report *report = log_reader_report(reader);
	struct mention pc = { .role = MENTION_FIRST_PC, .reliable = true };

	return !report || report->pc_entry != NO_INDEX ||
	       !register_dump_bare_pc(&log_reader_progress(reader)->dump, &reader->line.head,
				      &pc.address) ||
	       add_entry(reader, reader->line.text, &pc, true, err);
}

bool entry_reader_read(struct log_reader *reader, struct error *err)
{
	const char *start = reader->line.text, *message = reader->line.prefix.message;
	struct mention mention, next;
	bool bare = !find_mention(reader, message, false, &next);

	if (bare && !find_mention(reader, message, true, &next))
		return read_bare_pc(reader, err);
	reader->has_names |= !bare;
	for (bool more = true; more; start = mention.end) {
		mention = next;
		more = find_mention(reader, mention.end, bare, &next);
		if ((!bare || is_worth_a_result(reader, &mention)) &&
		    !add_entry(reader, start, &mention, !more, err))
			return false;
	}
	return true;
}
