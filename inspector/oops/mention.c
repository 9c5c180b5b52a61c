#include "inspector/oops/mention.h"

#include <ctype.h>
#include <stdio.h>

#include "base/text.h"

#define HEX_DIGITS "0123456789abcdefABCDEF"

static bool is_word_part(char c)
{
	return isalnum((uint8_t)c) || c == '_';
}

static bool is_symbol_part(char c)
{
	return is_word_part(c) || c == '.' || c == '$';
}

/* Reads `mark`, 0x and a number, and moves *at past them. */
static bool read_number(const char **at, char mark, uint64_t *value)
{
	char digits[17];

	if (**at != mark || strncasecmp(*at + 1, "0x", 2) != 0)
		return false;

	size_t length = strspn(*at + 3, HEX_DIGITS);
	text_copy(digits, sizeof digits, *at + 3, length);
	*at += 3 + length;
	return length < sizeof digits && text_parse_address(digits, value);
}

bool printed_build_id(const char *text, struct build_id *id)
{
	size_t length = strspn(text, HEX_DIGITS);
	struct build_id_text digits;
	struct error ignored;

	if (length < 16 || length >= sizeof digits.text || is_word_part(text[length]))
		return false;
	/* The kernel pads a shorter id, of 8 or 16 bytes, with zeros. */
	if (length == 40 && strspn(text + 32, "0") == 8)
		length = strspn(text + 16, "0") == 24 ? 16 : 32;
	text_copy(digits.text, sizeof digits.text, text, length);
	return build_id_parse(digits.text, id, &ignored);
}

/* Reads " [module]" or " [module buildid]", even if it is cut short, and returns its length. */
static size_t read_module(const char *text, struct mention *mention)
{
	const char *name = text + strspn(text, " "), *at = name + 1;

	if (*name++ != '[')
		return 0;
	while (is_word_part(*at) || *at == '-')
		at++;

	size_t length = (size_t)(at - name);
	const char *id = at + strspn(at, " ");
	at = id + strspn(id, HEX_DIGITS);
	if (!length || length >= sizeof mention->module || (*at && *at != ']'))
		return 0;
	text_copy(mention->module, sizeof mention->module, name, length);
	if (!*at || !printed_build_id(id, &mention->module_id))
		mention->module_id.size = 0;
	return (size_t)(at - text) + (*at == ']');
}

static void read_wrapped_module(const char *rest, const char *next_line, struct mention *mention)
{
	struct mention wrapped = *mention;
	char joined[256];

	snprintf(joined, sizeof joined, "%.100s %.150s", rest, line_unquoted(next_line));

	/* Anything more would make it the time or the address that starts another line. */
	size_t length = read_module(joined, &wrapped);
	if (length && joined[length - 1] == ']' &&
	    (!joined[length] ||
	     text_lists_word(") (P) (unreliable)", line_unquoted(joined + length))))
		*mention = wrapped;
}

/*
 * The word that introduces a symbol, past any addresses: "RIP" in "RIP: 0010:", and "PC" in "PC is
 * at". Reading backwards makes whatever a logger put at the start of the line irrelevant.
 */
static void read_label(struct span before, char *label, size_t capacity)
{
	size_t end = before.length;

	for (*label = 0; end;) {
		size_t start = end;

		while (start && is_word_part(before.start[start - 1]))
			start--;
		if (start == end) {
			end--;
			continue;
		}
		text_copy(label, capacity, before.start + start, end - start);
		if (!text_lists_word("is at", label) &&
		    (end - start < 3 || label[strspn(label, HEX_DIGITS "x")])) {
			/* A host may be called pc, but no colon follows its name. */
			if (islower((uint8_t)*label) &&
			    before.start[end + strspn(before.start + end, " ")] != ':')
				*label = 0;
			return;
		}
		*label = 0;
		end = start;
	}
}

static bool span_holds(struct span span, const char *text)
{
	return memmem(span.start, span.length, text, strlen(text));
}

static enum mention_role role_of(struct span before, const char *after)
{
	char label[24];

	while (before.length && before.start[before.length - 1] == ' ')
		before.length--;
	if (before.length && before.start[before.length - 1] == '?')
		return MENTION_STACK_WORD;
	read_label(before, label, sizeof label);
	if (text_starts_with(after, "(P)") ||
	    (*label && text_lists_word("RIP EIP IP NIP TPC interrupt Exception", label)))
		return MENTION_PC;
	if (*label && text_lists_word("pc PC epc ERA era PSW", label))
		return MENTION_FIRST_PC;
	if (*label && text_lists_word("lr LR ra RPC", label))
		return MENTION_LINK;
	return span_holds(before, "WARNING: ") && span_holds(before, " at") ? MENTION_WARNING
									    : MENTION_FRAME;
}

/* s390 marks a guess with parentheses, and PowerPC in words. */
static bool is_guess(struct span before, const char *after)
{
	return span_holds(before, "([<") || text_starts_with(after, "(unreliable)");
}

bool mention_find(const char *text, const char *next_line, struct mention *mention)
{
	for (const char *plus = text; (plus = strchr(plus, '+')); plus++) {
		const char *name = plus, *at = plus;

		*mention = (struct mention){ 0 };
		if (!read_number(&at, '+', &mention->offset) ||
		    !read_number(&at, '/', &mention->size))
			continue;
		while (name > text && is_symbol_part(name[-1]))
			name--;

		struct span before = { text, (size_t)(name - text) };
		if (name + strspn(name, ".") == plus)
			continue;
		mention->function = (struct span){ name, (size_t)(plus - name) };
		mention->end = at + read_module(at, mention);
		if (!*mention->end && mention->end[-1] != ']')
			read_wrapped_module(at, next_line, mention);

		/* Old Arm kernels print "(callee+0x0/0x40) from [<...>] (caller+0x10/0x80)". */
		if (text_starts_with(mention->end, ") from "))
			continue;

		const char *after = mention->end + strspn(mention->end, " ");
		mention->role = role_of(before, after);
		mention->reliable = mention->role != MENTION_STACK_WORD && !is_guess(before, after);
		return true;
	}
	return false;
}
