#include "inspector/oops/kernel_log.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "inspector/oops/log_lines.h"

struct log_reader {
	struct kernel_log *log;
	uint64_t limit;
	size_t line;
	/* A report names its kernel only after its first few addresses: those from this one on. */
	size_t unnamed_from;
	bool in_heading;
	struct mention pc;  /* the last that a register dump gave */
	bool pc_may_repeat; /* as the first entry of the trace */
	bool next_is_pc;
	bool in_report, in_trace;
	char mark[12];
};

/* Finds a word such as 6.1.0-50-amd64, past the letters that say how the kernel is tainted. */
static const char *find_release(const char *text, struct logged_kernel *kernel)
{
	text += strspn(text, " (ABCDEFGHIJKLMNOPQRSTUVWXYZ-");

	size_t major = strspn(text, "0123456789");
	if (!major || text[major] != '.' || !isdigit((uint8_t)text[major + 1]))
		return NULL;

	size_t length = strcspn(text, " )\",\\");
	text_copy(kernel->release, sizeof kernel->release, text, length);
	return text + length;
}

/* With CONFIG_STACKTRACE_BUILD_ID, the line that starts "CPU:" has vmlinux's id in it. */
static void find_kernel_id(const char *text, struct logged_kernel *kernel)
{
	for (; (text = strchr(text, ' ')); text++)
		if (strspn(text + 1, "0123456789abcdef") == 40 &&
		    printed_build_id(text + 1, &kernel->build_id))
			return;
}

static const char *past(const char *line, const char *words)
{
	const char *found = strstr(line, words);

	return found ? found + strlen(words) : NULL;
}

static void name_kernel(struct log_reader *reader, const struct logged_kernel *kernel)
{
	struct kernel_log *log = reader->log;

	/* Within one boot, some lines give the release without the id. */
	if (kernel->build_id.size || !text_equal(kernel->release, log->kernel.release))
		log->kernel = *kernel;
	for (size_t i = reader->unnamed_from; reader->in_heading && i < log->entries.count; i++)
		log->entries.items[i].kernel = log->kernel;
	reader->in_heading = false;
}

static void read_kernel(struct log_reader *reader, const char *line, const char *next_line)
{
	const char *banner = past(line, "Linux version");
	const char *text = banner ?: past(line, "Not tainted") ?: past(line, "Tainted:");
	struct logged_kernel kernel = { 0 };

	if (!text)
		return;

	bool wrapped = !text[strspn(text, " ABCDEFGHIJKLMNOPQRSTUVWXYZ")];
	const char *rest = find_release(wrapped ? line_unquoted(next_line) : text, &kernel);
	if (!rest)
		return;
	if (banner) {
		/* What came before belongs to an earlier boot, if it names one. */
		reader->in_heading = !*reader->log->kernel.release;
		reader->log->kernel.build_id.size = 0;
		kernel.banner.start = strstr(line, "Linux version");
		kernel.banner.length = strlen(kernel.banner.start);
		reader->log->kernel = kernel;
	} else {
		if (text_starts_with(rest, " #"))
			kernel.version = (struct span){ rest + 1, strcspn(rest + 1, " ") };
		if (text_equal(kernel.release, reader->log->kernel.release)) {
			kernel.banner = reader->log->kernel.banner;
			reader->log->kernel.version = kernel.version;
		}
		find_kernel_id(rest, &kernel);
	}
	name_kernel(reader, &kernel);
}

static bool same_place(const struct mention *a, const struct mention *b)
{
	return a->offset == b->offset && a->size == b->size &&
	       a->function.length == b->function.length &&
	       memcmp(a->function.start, b->function.start, a->function.length) == 0 &&
	       text_equal(a->module, b->module);
}

static bool is_pc(struct log_reader *reader, const struct mention *mention)
{
	char name[32];

	if (mention->role == MENTION_PC || mention->role == MENTION_FIRST_PC) {
		reader->pc = *mention;
		reader->pc_may_repeat = mention->role == MENTION_FIRST_PC;
		reader->next_is_pc = false;
		return true;
	}
	if (mention->role == MENTION_LINK || mention->role == MENTION_WARNING)
		return mention->role == MENTION_WARNING;

	/* x86 finds the saved pc on the stack, and prints it as a guess. */
	bool repeats = (reader->pc_may_repeat || mention->role == MENTION_STACK_WORD) &&
		       same_place(mention, &reader->pc);
	bool announced = reader->next_is_pc;

	/* Before it marked them with (P), arm64 gave no other sign of an interrupted frame. */
	text_copy(name, sizeof name, mention->function.start, mention->function.length);
	reader->next_is_pc =
		text_lists_word("el1h_64_irq el1h_64_fiq el1h_64_sync el1h_64_error", name);
	reader->pc_may_repeat = false;
	/* No call returns to the first byte of a function: that is a pointer to it. */
	return repeats || announced || !mention->offset;
}

static struct log_report *current_report(struct log_reader *reader)
{
	return &reader->log->reports.items[reader->log->reports.count - 1];
}

static bool open_report(struct log_reader *reader, enum report_kind kind, const char *title,
			struct error *err)
{
	struct log_report report = { kind,
				     { title, strlen(title) },
				     reader->line,
				     kind == REPORT_OOPS,
				     reader->log->kernel,
				     { "", -1, -1 },
				     .pc_entry = NO_INDEX };

	reader->in_report = true;
	reader->in_trace = false;
	return array_add(&reader->log->reports, err, report);
}

static void read_dump(struct log_report *report, const char *text)
{
	struct logged_code *code = &report->code;

	if (text_starts_with(text, "Code: ") && !code->size && strchr(text, '<')) {
		code->unit = 1;
		for (text += 5; *text == ' ' && code->size < LOGGED_CODE_MAX;) {
			char *end;

			if (*++text == '<') {
				code->pc = code->trapping = code->size;
				text++;
			}
			code->bytes[code->size++] = (uint8_t)strtoul(text, &end, 16);
			text = end + (*end == '>');
		}
	}
	for (; *text == 'R' && strlen(text) >= 21 && text[3] == ':'; text += text[21] ? 22 : 21) {
		struct logged_register read = { { 'r', (char)tolower(text[1]),
						  (char)tolower(text[2]) } };

		if (text[1] == 'I')
			return;
		if (text[1] == '0')
			memmove(read.name + 1, read.name + 2, 2);
		read.value = strtoull(text + (text[9] == ':' ? 10 : 5), NULL, 16);
		if (!report_register(report, read.name))
			array_push(&report->registers, read);
		report->arch = &arch_x86_64;
		report->is_64_bit = true;
	}
}

static bool read_report(struct log_reader *reader, const char *line, struct error *err)
{
	struct kernel_log *log = reader->log;
	const char *text = (*line == '[' ? past(line, "] ") : NULL) ?: line, *value;
	enum report_kind kind = text_starts_with(text, "WARNING: ")      ? REPORT_WARNING
				: text_starts_with(text, "BUG: ")        ? REPORT_OOPS
				: text_starts_with(text, "Kernel panic") ? REPORT_PANIC
				: text_starts_with(text, "sysrq: ")      ? REPORT_SYSRQ
									 : REPORT_TRACE;

	if (kind && !open_report(reader, kind, text, err))
		return false;
	if ((value = past(text, "Kernel Offset: "))) {
		log->kernel.has_offset = true;
		log->kernel.offset = strtoull(value, NULL, 16);
	}
	if (!reader->in_report)
		return true;

	struct log_report *report = current_report(reader);
	if (kind && (value = past(text, "address: "))) {
		report->has_fault_address = true;
		report->fault_address = strtoull(value, NULL, 16);
	}
	if (text_starts_with(text, "CPU: ") && (value = past(text, "Comm: "))) {
		text_copy(report->task.comm, sizeof report->task.comm, value, strcspn(value, " "));
		report->task.cpu = strtol(text + 5, NULL, 10);
		report->task.pid = strtol(past(text, "PID: ") ?: "-1", NULL, 10);
		report->kernel = log->kernel;
	}
	if (*text == '<')
		text_copy(reader->mark, sizeof reader->mark, text + 1, strcspn(text + 1, "/>"));
	if (text_equal(text, "Call Trace:")) {
		reader->in_trace = true;
		return array_add(&log->stacks, err,
				 (struct log_stack){ log->reports.count - 1, reader->line,
						     .task = report->task });
	}
	if (!reader->in_trace && report->pc_entry != NO_INDEX)
		read_dump(report, text);
	return array_check(&report->registers, err);
}

static bool read_mentions(struct log_reader *reader, const char *line, const char *next_line,
			  struct error *err)
{
	struct kernel_log *log = reader->log;
	struct log_entry entry = { .line = reader->line, .kernel = log->kernel };
	size_t first = log->entries.count;

	for (; mention_find(line, next_line, &entry.mention); line = entry.mention.end) {
		if (log->entries.count >= reader->limit)
			return fail(err, ERR_TOO_LARGE,
				    "the log has more addresses than the limit of %" PRIu64
				    " in one batch (--max-addresses)",
				    reader->limit);
		entry.text.start = line + strspn(line, " ");
		entry.text.length = (size_t)(entry.mention.end - entry.text.start);
		entry.is_pc = is_pc(reader, &entry.mention);
		if (!reader->in_report && !open_report(reader, REPORT_TRACE, "", err))
			return false;
		entry.report = log->reports.count - 1;
		entry.stack = reader->in_trace ? log->stacks.count - 1 : NO_INDEX;
		memcpy(entry.mark, reader->mark, sizeof entry.mark);
		if (entry.mention.role == MENTION_PC &&
		    current_report(reader)->pc_entry == NO_INDEX)
			current_report(reader)->pc_entry = log->entries.count;
		array_push(&log->entries, entry);
		if (!array_check(&log->entries, err))
			return false;
	}
	if (log->entries.count > first)
		log->entries.items[log->entries.count - 1].text.length += strlen(line);
	return true;
}

bool kernel_log_init(struct kernel_log *log, struct bytes text, uint64_t limit, struct error *err)
{
	struct log_reader reader = { log, limit, .in_heading = true, .pc.function.start = "" };

	*log = (struct kernel_log){ 0 };
	if (!log_lines_split(text, &log->lines, err))
		return false;

	/* After the last line, the buffer's own NUL stands for an empty one. */
	const char *line = buffer_text(&log->lines), *end = line + log->lines.size;
	for (const char *next; line < end; line = next) {
		next = line + strlen(line) + 1;
		reader.line++;
		if (*log->kernel.release &&
		    (strstr(line, "[ cut here ]") || strstr(line, "[ end trace "))) {
			reader.unnamed_from = log->entries.count;
			reader.in_heading = true;
		}
		read_kernel(&reader, line, next);
		if (!read_report(&reader, line, err) || !read_mentions(&reader, line, next, err))
			return false;
		/* s390 gives the address of the last branch on the next line. */
		reader.next_is_pc |= strstr(line, "Last Breaking-Event-Address:") != NULL;
	}
	ARRAY_FOREACH(entry, &log->entries) {
		entry->kernel.has_offset = log->kernel.has_offset;
		entry->kernel.offset = log->kernel.offset;
	}
	return true;
}

void kernel_log_fini(struct kernel_log *log)
{
	buffer_fini(&log->lines);
	array_fini(&log->entries);
	ARRAY_FOREACH(report, &log->reports)
		array_fini(&report->registers);
	array_fini(&log->reports);
	array_fini(&log->stacks);
}

enum address_use log_entry_use(const struct log_entry *entry, const struct elf_image *image)
{
	bool calls = entry->mention.role == MENTION_WARNING && image &&
		     arch_find(image->machine)->warn_is_call;

	return entry->is_pc && !calls ? ADDRESS_PC : ADDRESS_RETURN;
}
