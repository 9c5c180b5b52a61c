#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"

/* A process has one standard error, so this state is not passed around. */
static struct {
	enum log_level most_detail;
	enum log_format format;
	pthread_mutex_t lock; /* guards the output and progress_shown */
	bool progress_shown;
} output = { LOG_INFO, LOG_AS_TEXT, PTHREAD_MUTEX_INITIALIZER, false };

static const char *const level_names[] = {
	"error", "warning", "info", "request", "detail", "debug"
};

void log_setup(enum log_level most_detail, enum log_format format)
{
	output.most_detail = most_detail;
	output.format = format;
}

bool log_wants(enum log_level level)
{
	return level <= output.most_detail;
}

static bool emit(struct bytes text, bool is_progress)
{
	struct error ignored;
	LOCK_SCOPE(&output.lock);
	bool erase = output.progress_shown;

	output.progress_shown = is_progress && text.size;
	return (!erase || fd_write(STDERR_FILENO, BYTES_LITERAL("\r\033[K"), &ignored)) &&
	       fd_write(STDERR_FILENO, text, &ignored);
}

static bool format_json(enum log_level level, const char *text, cJSON *fields, struct buffer *line)
{
	AUTO_JSON cJSON *own = fields ? NULL : cJSON_CreateObject();
	cJSON *record = fields ? fields : own;
	time_t now = time(NULL);
	struct error ignored;
	char stamp[32];
	struct tm utc;

	strftime(stamp, sizeof stamp, "%FT%TZ", gmtime_r(&now, &utc));
	json_add_text(record, "time", stamp);
	json_add_text(record, "level", level_names[level]);
	json_add_text(record, "message", text);
	return json_print(record, line, &ignored);
}

void log_record(enum log_level level, const char *text, cJSON *fields)
{
	AUTO_BUFFER struct buffer line = { 0 };

	if (!log_wants(level))
		return;
	if (output.format == LOG_AS_TEXT || !format_json(level, text, fields, &line)) {
		if (level <= LOG_WARNING)
			buffer_printf(&line, "%s: ", level_names[level]);
		text_append_printable(&line, text);
		buffer_append_text(&line, "\n");
	}
	emit(buffer_bytes(&line), false);
}

void log_line(enum log_level level, const char *format, ...)
{
	char text[2 * PATH_MAX];
	va_list arguments;

	if (!log_wants(level))
		return;
	va_start(arguments, format);
	vsnprintf(text, sizeof text, format, arguments);
	va_end(arguments);
	log_record(level, text, NULL);
}

void log_lines(enum log_level level, const char *text)
{
	char line[2 * PATH_MAX];

	while (text_next_word(&text, "\n", line, sizeof line))
		log_record(level, line, NULL);
}

void log_progress(const char *text)
{
	AUTO_BUFFER struct buffer line = { 0 };
	struct winsize terminal;

	if (output.format != LOG_AS_TEXT || ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal) != 0)
		return;
	text_append_printable(&line, text);
	/* A line that wraps could not be erased. */
	buffer_truncate(&line, terminal.ws_col ? terminal.ws_col - 1U : 79);
	emit(buffer_bytes(&line), true);
}
