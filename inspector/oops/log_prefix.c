#include "inspector/oops/log_prefix.h"

#include <ctype.h>

#include "base/text.h"

enum {
	PREFIX_MAX = 200
};

size_t log_timestamp_length(const char *text)
{
	if (*text != '[')
		return 0;

	const char *seconds = text + 1 + strspn(text + 1, " ");
	const char *point = seconds + strspn(seconds, DIGITS);
	if (point == seconds || point - seconds > 12 || *point != '.')
		return 0;

	const char *end = point + 1 + strspn(point + 1, DIGITS);
	return *end == ']' ? (size_t)(end + 1 - text) : 0;
}

/* "T1234" is a task, and "C0" a CPU in an interrupt. */
static bool read_caller(const char *text, const char *ends, struct log_prefix *prefix)
{
	size_t digits = *text == 'T' || *text == 'C' ? strspn(text + 1, DIGITS) : 0;

	if (!digits || digits > 10 || !text[1 + digits] || !strchr(ends, text[1 + digits]))
		return false;
	prefix->caller = strtoull(text + 1, NULL, 10) * 2 + 1 + (*text == 'C');
	return true;
}

/* Each of these returns the length of the part that `text` starts with, or 0. */

/* A time in any of dmesg's forms, a caller, or Android's CPU and task. Addresses have no place
 * here. */
static size_t bracket_length(const char *text, struct log_prefix *prefix)
{
	size_t length = *text == '[' ? strcspn(text, "]") : 0;
	const char *inside = text + 1;

	if (!length || length > 48 || !text[length] || *inside == '<' ||
	    memmem(text, length, "0x", 2))
		return 0;
	inside += strspn(inside, " ");
	if (log_timestamp_length(text)) {
		prefix->seconds = strtoll(inside, NULL, 10);
		return length + 1;
	}
	if (read_caller(inside, "]", prefix))
		return length + 1;

	/* Old kernels put some headings in brackets, but no digit comes before their colon. */
	const char *mark = inside + strcspn(inside, ":.]");
	return *mark != ']' && isdigit((uint8_t)mark[-1]) ? length + 1 : 0;
}

/* "<4>" of the raw buffer and pstore, or "kern  :warn  : " of dmesg -x. */
static size_t level_length(const char *text)
{
	size_t digits = *text == '<' ? strspn(text + 1, DIGITS) : 0;

	if (digits && digits < 4 && text[1 + digits] == '>')
		return digits + 2;
	return text_starts_with(text, "kern  :") && strnlen(text, 14) == 14 && text[13] == ':' ? 14
											       : 0;
}

/* "4,1021,812345678,-,caller=T12;" of /dev/kmsg and netconsole, which may put a release first. */
static size_t record_length(const char *text, struct log_prefix *prefix)
{
	size_t length = isdigit((uint8_t)*text) ? strcspn(text, "; ") : 0;
	const char *flags = memmem(text, length, ",-", 2) ?: memmem(text, length, ",c", 2);

	if (!flags || text[length] != ';')
		return 0;

	const char *caller = memmem(text, length, "caller=", 7), *time = flags;
	while (time > text && isdigit((uint8_t)time[-1]))
		time--;
	prefix->seconds = strtoll(time, NULL, 10) / 1000000;
	if (caller)
		read_caller(caller + 7, ",;", prefix);
	return length + 1;
}

static bool is_clock(const char *text)
{
	for (size_t i = 0; i < 8; i++)
		if (i % 3 == 2 ? text[i] != ':' : !isdigit((uint8_t)text[i]))
			return false;
	return !isxdigit((uint8_t)text[8]) && text[8] != ':';
}

/* A date and time. Syslog adds the host; dmesg, which has a decimal comma, and CI logs do not. */
static size_t date_length(const char *text)
{
	size_t at = 0;

	while (at < 16 && text[at] && text[at] != ':' && !is_clock(text + at))
		at++;
	/* A PCI address is no time: 0000:00:14.3. */
	if (!is_clock(text + at) || (at && isdigit((uint8_t)text[at - 1])))
		return 0;

	size_t end = at + strcspn(text + at, " ");
	if (!at || text[at + 8] == ',' || text[end - 1] == 'Z')
		return end;

	size_t host = end + strspn(text + end, " "), length = strcspn(text + host, " :[<");
	return text[host + length] == ' ' ? host + length : end;
}

/* Whatever comes before syslog's tag, or before the kernel's own time. */
static size_t foreign_length(const char *text)
{
	bool in_message = false;

	for (const char *at = text; *at && at - text < PREFIX_MAX; at++) {
		in_message |= *at == ':' && at[1] == ' ';
		if (*at == '+' && text_starts_with(at, "+0x"))
			break;
		if (log_timestamp_length(at))
			return (size_t)(at - text);
		if (in_message || *at != 'k' || (at > text && at[-1] != ' '))
			continue;
		if (text_starts_with(at, "kernel:"))
			return (size_t)(at - text) + strlen("kernel:");
		if (text_starts_with(at, "kernel[0]:"))
			return (size_t)(at - text) + strlen("kernel[0]:");
	}
	return 0;
}

static size_t part_length(const char *text, struct log_prefix *prefix)
{
	size_t length = bracket_length(text, prefix) ?: level_length(text)
							?: record_length(text, prefix);

	/* After the kernel's time, only journalctl -o short-monotonic has more: a host and a tag.
	 */
	if (!length && prefix->seconds >= 0) {
		size_t host = strcspn(text, " :");

		return text_starts_with(text + host, " kernel:") ? host + strlen(" kernel:") : 0;
	}
	return length ?: foreign_length(text) ?: date_length(text);
}

struct log_prefix log_prefix_read(const char *line)
{
	struct log_prefix prefix = { line + strspn(line, ">| "), 0, -1 };

	for (size_t parts = 0, length; parts < 8 && (length = part_length(prefix.message, &prefix));
	     parts++)
		prefix.message += length + strspn(prefix.message + length, " ");
	return prefix;
}
