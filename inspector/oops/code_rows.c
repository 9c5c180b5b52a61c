#include "inspector/oops/code_rows.h"

#include "base/text.h"

/* What follows the heading of the code, or NULL. */
static const char *past_heading(const char *message)
{
	static const char *const headings[] = { "Code:", "Krnl Code:", "Instruction dump:",
						"Instruction DUMP:" };

	for (size_t i = 0; i < COUNT_OF(headings); i++)
		if (text_starts_with(message, headings[i]))
			return message + strlen(headings[i]);
	return NULL;
}

bool code_rows_start(const char *message)
{
	return past_heading(message);
}

static bool append_bytes(struct logged_code *code, const char *digits, size_t length)
{
	if (length / 2 > LOGGED_CODE_MAX - code->size)
		return false;
	text_to_bytes(digits, code->bytes + code->size, length / 2);
	code->size += length / 2;
	return true;
}

/* Numbers of one width, of which <one> or (one) is marked. False at anything else. */
static bool read_words(struct code_reader *reader, const char *text)
{
	struct logged_code *code = &reader->code;

	for (size_t length; *(text += strspn(text, " )>")); text += length) {
		bool marked = *text == '<' || *text == '(';

		text += marked;
		/* What could not be read breaks the run of bytes. */
		if ((length = strspn(text, "X?")) >= 2 && !marked && !reader->marked) {
			code->size = 0;
			continue;
		}
		length = strspn(text, HEX_DIGITS);
		if ((length != 2 && length != 4 && length != 8) || !strchr(" )>", text[length]) ||
		    (code->unit && code->unit != length / 2) || (marked && reader->marked) ||
		    !append_bytes(code, text, length))
			return false;
		code->unit = (uint8_t)(length / 2);
		if (marked) {
			code->trapping = code->pc = code->size - code->unit;
			reader->marked = true;
		}
	}
	return true;
}

/*
 * "address: bytes". OpenRISC puts the pc's in parentheses. s390 puts "#" or "*" before the
 * instruction that ends at the pc, and ">" before the next, which is lost among the marks of mail.
 */
static bool read_addressed(struct code_reader *reader, const char *text)
{
	struct logged_code *code = &reader->code;
	char mark = *(text += strspn(text, " "));
	size_t start = code->size;
	uint64_t address;

	text = printed_number(text + strspn(text, "#*>("), &address);
	if (!text || *text != ':' || (start && address != reader->next_address))
		return false;
	text += strspn(text, ":) ");

	size_t length = strspn(text, HEX_DIGITS);
	if (!length || length % 4 || !strchr(" ", text[length]) ||
	    !append_bytes(code, text, length))
		return false;
	code->unit = 1;
	reader->next_address = address + length / 2;
	if (mark == '#' || mark == '*') {
		code->trapping = start;
		code->pc = code->size;
	} else if ((mark == '(' || mark == '>') && !reader->marked) {
		code->trapping = code->pc = start;
	} else {
		return true;
	}
	return reader->marked = true;
}

static bool read_first_row(struct code_reader *reader, const char *text)
{
	if (!*text)
		reader->state = CODE_WORDS;
	else if (read_addressed(reader, text))
		reader->state = CODE_ADDRESSED;
	else /* Only a line of single bytes is long enough for mail to wrap it. */
		reader->state = read_words(reader, text) && reader->code.unit == 1 ? CODE_WORDS
										   : CODE_ENDED;
	return true;
}

bool code_rows_read(struct code_reader *reader, const char *message)
{
	if (reader->state == CODE_AWAITED)
		return code_rows_start(message) && read_first_row(reader, past_heading(message));
	if (reader->state == CODE_ENDED || !*message)
		return false;

	struct code_reader tried = *reader;
	if ((reader->state == CODE_ADDRESSED || !reader->code.unit) &&
	    read_addressed(&tried, message)) {
		tried.state = CODE_ADDRESSED;
	} else if (reader->state == CODE_ADDRESSED || !read_words(&tried, message)) {
		/* PowerPC's rows go on with XXXXXXXX where its page ends. */
		if (strstr(message, "XXXXXXXX"))
			*reader = tried;
		reader->state = CODE_ENDED;
		return false;
	}
	*reader = tried;
	return true;
}

struct logged_code code_rows_result(const struct code_reader *reader, bool is_page_fault)
{
	struct logged_code code = reader->code;

	/* s390 stops before an instruction that needs a page, and after any other. */
	if (is_page_fault)
		code.trapping = code.pc;
	return reader->marked && code.trapping < code.size ? code : (struct logged_code){ 0 };
}
