#include "inspector/oops/log_lines.h"

#include "base/decompress.h"
#include "base/text.h"
#include "inspector/addresses/pasted.h"
#include "inspector/oops/log_json.h"
#include "inspector/oops/log_prefix.h"

/* The length of the first of `prefixes`, which end with NULL, that `text` starts with; or 0. */
static size_t prefix_length(const char *text, const char *const *prefixes)
{
	for (; *prefixes; prefixes++)
		if (*text == **prefixes && text_starts_with(text, *prefixes))
			return strlen(*prefixes);
	return 0;
}

/* The length of a terminal's control sequence, also as pagers and loggers spell one out; or 0. */
static size_t control_length(const char *text)
{
	static const char *const spelled[] = { "^[[",  "#033[", "\\033[",  "\\x1b[", "\\u001b[",
					       "\\e[", "ESC[",  "\u241b[", NULL };
	bool real = text_starts_with(text, "\033[");
	size_t length = real ? 2 : prefix_length(text, spelled);

	if (text_starts_with(text, "\033(B"))
		return 3;
	if (!length)
		return 0;
	length += strspn(text + length, "0123456789;:?");

	char last = text[length];
	return (real ? last >= '@' && last <= '~' : last == 'm' || last == 'K') ? length + 1 : 0;
}

/* Serial consoles end a line with CR CR LF, and old Macs with CR alone. */
static size_t line_end_length(const char *text)
{
	size_t returns = 0;

	while (returns < 3 && text[returns] == '\r')
		returns++;
	return text[returns] == '\n' ? returns + 1 : returns > 0;
}

static void end_line(struct buffer *lines)
{
	while (lines->size && lines->data[lines->size - 1] == ' ')
		buffer_truncate(lines, lines->size - 1);
	buffer_append(lines, "", 1);
}

/* As `curl -d @FILE` leaves it. */
static bool is_one_line(const struct buffer *text)
{
	size_t size = text->size;

	while (size && strchr("\r\n", text->data[size - 1]))
		size--;
	return size && !memchr(text->data, '\n', size) && !memchr(text->data, '\r', size);
}

bool log_lines_split(struct bytes log, struct buffer *lines, bool *was_one_line, struct error *err)
{
	static const char *const spaces[] = { " ", "\u00a0", "\u2007", "\u202f", "\u3000", NULL };
	static const char *const invisible[] = { "\u200b", "\u200e", "\u00ad", "\ufeff", NULL };
	AUTO_BUFFER struct buffer decoded = { 0 };
	AUTO_BUFFER struct buffer text = { 0 };
	size_t length, times = 0;

	pasted_decode(log, &decoded);
	log_json_unwrap(&decoded, &text);
	*was_one_line = is_one_line(&text);
	for (const char *at = buffer_text(&text), *end = at + text.size; at < end; at += length) {
		if (*was_one_line && log_timestamp_length(at) >= strlen("[    0.000000]") &&
		    times++)
			end_line(lines);
		if ((length = line_end_length(at))) {
			end_line(lines);
		} else if ((length = *at == '\t' ? 1 : prefix_length(at, spaces))) {
			if (lines->size && lines->data[lines->size - 1])
				buffer_append_text(lines, " ");
		} else if (!(length = control_length(at) ?: prefix_length(at, invisible))) {
			length = 1;
			if (*at)
				buffer_append(lines, at, 1);
		}
	}
	end_line(lines);
	return buffer_check(&decoded, err) && buffer_check(&text, err) && buffer_check(lines, err);
}

static bool holds(struct bytes log, const char *text)
{
	return memmem(log.data, log.size, text, strlen(text));
}

const char *log_lacks_trace(struct bytes log)
{
	if (!log.size)
		return "the log is empty";
	if (compression_detect(log) != COMPRESSION_NONE ||
	    bytes_start_with(log, BYTES_LITERAL("PK\3\4")))
		return "the log is compressed: unpack it first";
	if (bytes_start_with(log, BYTES_LITERAL("\177ELF")) ||
	    bytes_start_with(log, BYTES_LITERAL("KDUMP   ")) ||
	    bytes_start_with(log, BYTES_LITERAL("makedumpfile")))
		return "this is an ELF file or a crash dump, not the text of a log";
	if (bytes_start_with(log, BYTES_LITERAL("LPKSHHRH")))
		return "this is a journal file: give the output of journalctl -k --file";
	if (holds(log, "%2B0x") || holds(log, "%2b0x") || holds(log, "%2F0x") ||
	    holds(log, "%2f0x"))
		return "the log is form-encoded: send it as it is, as curl does with --data-binary";
	return "the log has no trace: no heading of a report, and no address such as function+0x10/0x40";
}
