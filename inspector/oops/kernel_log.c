#include "inspector/oops/kernel_log.h"

#include "inspector/oops/entry_reader.h"
#include "inspector/oops/line_reader.h"
#include "inspector/oops/log_lines.h"

bool kernel_log_init(struct kernel_log *log, struct bytes text, uint64_t limit, struct error *err)
{
	SCOPED(log_reader_fini) struct log_reader reader = { 0 };
	bool was_one_line;

	*log = (struct kernel_log){ 0 };
	if (!log_lines_split(text, &log->lines, &was_one_line, err) ||
	    !log_reader_init(&reader, log, limit, err))
		return false;

	/* After the last line, the buffer's own NUL stands for an empty one. */
	const char *line = buffer_text(&log->lines), *end = line + log->lines.size;
	for (size_t number = 1; line < end; number += !was_one_line) {
		const char *next = line + strlen(line) + 1;

		if (!line_reader_enter(&reader, number, line, next, err) ||
		    !entry_reader_read(&reader, err))
			return false;
		line = next;
	}
	return log_reader_finish(&reader, err);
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
