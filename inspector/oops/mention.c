#include "inspector/oops/mention.h"

#include <ctype.h>
#include <stdio.h>

#include "base/text.h"

enum {
	BARE_ADDRESS_WITHIN = 200 /* characters from the start, or from the address before it */
};

static bool is_symbol_part(char c)
{
	return is_word_part(c) || c == '.' || c == '$';
}

const char *printed_number(const char *text, uint64_t *value)
{
	size_t length = 0;

	text += strncasecmp(text, "0x", 2) == 0 ? 2 : 0;
	for (*value = 0; length <= 16 && isxdigit((uint8_t)text[length]); length++)
		*value = *value << 4 | (uint64_t)text_hex_digit(text[length]);
	return length && length <= 16 ? text + length : NULL;
}

/* Reads `mark`, 0x and a number, and moves *at past them. */
static bool read_number(const char **at, char mark, uint64_t *value)
{
	return **at == mark && strncasecmp(*at + 1, "0x", 2) == 0 &&
	       (*at = printed_number(*at + 1, value));
}

bool printed_build_id(const char *text, struct build_id *id)
{
	size_t length = strspn(text, HEX_DIGITS);
	struct build_id_text digits;
	struct error ignored;

	if (length < 16 || length >= sizeof digits.text || is_word_part(text[length]))
		return false;
	if (strspn(text, "0") == length) {
		*id = (struct build_id){ 0 };
		return true;
	}
	/* The kernel pads a shorter id with zeros. Linkers make them of 8, 12 or 16 bytes. */
	for (size_t shorter = 16; length == 40 && shorter < 40; shorter += 8)
		if (strspn(text + shorter, "0") == 40 - shorter)
			length = shorter;
	text_copy(digits.text, sizeof digits.text, text, length);
	return build_id_parse(digits.text, id, &ignored);
}

/* OpenWrt's "@base+0xsize", where the base may be "(ptrval)". Returns its end. */
static const char *read_placement(const char *text, struct mention *mention)
{
	uint64_t base, size;
	const char *at = printed_number(text + 1, &base);

	if (!at || !read_number(&at, '+', &size))
		return text + 1 + strspn(text + 1, "(ptrval)_+x" HEX_DIGITS);
	mention->module_base = base;
	return at;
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
	at = *at == '@' ? read_placement(at, mention) : id + strspn(id, HEX_DIGITS);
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

/* Arm: "callee from caller", or "[<address>] (callee) from [<address>] (caller)". */
static struct span find_callee(struct span before)
{
	const char *end = memmem(before.start, before.length, " from ", 6), *start;

	if (!end)
		return (struct span){ 0 };
	end -= end > before.start && end[-1] == ')';
	for (start = end; start > before.start && is_symbol_part(start[-1]);)
		start--;
	return (struct span){ start, (size_t)(end - start) };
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

		struct mention_context context = mention_context_of(before, mention->end);
		mention->role = context.role;
		mention->reliable = context.reliable;
		mention->callee = find_callee(before);
		return true;
	}
	return false;
}

/* The form of "%pS" for an address with no name. Returns the end of its module, or NULL. */
static const char *read_unnamed(const char *text, struct mention *mention)
{
	const char *end = printed_number(text, &mention->address);

	if (!end)
		return NULL;
	end += read_module(end, mention);

	/* Hexagon adds a name, but no size. */
	if (text_starts_with(end, ": ") && memmem(end, strnlen(end, 160), " + 0x", 5))
		return end + strlen(end);

	const char *rest = end + strspn(end, " ");
	return !*rest || strchr(")>]", *rest) || text_starts_with(rest, "(unreliable)") ||
			       text_starts_with(rest, "(P)")
		       ? end
		       : NULL;
}

/* "[<address>]", with nothing after it but more of them. */
static const char *read_bracketed(const char *text, struct mention *mention)
{
	const char *end = printed_number(text + 2, &mention->address);

	if (!end || !text_starts_with(end, ">]"))
		return NULL;

	const char *rest = end + 2 + strspn(end + 2, " )");
	return !*rest || text_starts_with(rest, "[<") ? end + 2 : NULL;
}

/* Dumps of memory and drivers' messages are full of numbers, so this goes by more than the label.
 */
static bool stands_for_code(struct span before, const struct mention *mention, bool in_report)
{
	uint64_t address = mention->address;
	bool bracketed = before.start[before.length] == '[';

	/* Between these lie programs, on the 64-bit CPUs that give them addresses of their own. */
	if (address == UINT64_MAX || (address >> 44 && !(address >> 63)) ||
	    span_holds(before, "RIP: 0033:") || span_holds(before, "RIP: 0023:"))
		return false;
	if (mention->role != MENTION_FRAME && mention->role != MENTION_STACK_WORD)
		/* Old x86 prints its pc twice. */
		return (in_report || address >> 28) &&
		       !(bracketed && mention->end[strspn(mention->end, " ")]);
	while (before.length && strchr(" (", before.start[before.length - 1]))
		before.length--;
	if (!bracketed && before.length && !strchr("]?", before.start[before.length - 1]) &&
	    !(before.start[before.length - 1] == ':' && memchr(before.start, '[', before.length)))
		return false;
	return address >> 63 ||
	       (address >> 16 && (in_report || bracketed || span_holds(before, "[<")));
}

bool mention_find_bare(const char *text, bool in_report, struct mention *mention)
{
	for (const char *at = text; *at && at - text < BARE_ADDRESS_WITHIN; at++) {
		bool is_unnamed =
			at[0] == '0' && at[1] == 'x' && (at == text || !is_word_part(at[-1]));

		if (!is_unnamed && !text_starts_with(at, "[<"))
			continue;
		*mention = (struct mention){ 0 };
		mention->end = is_unnamed ? read_unnamed(at, mention) : read_bracketed(at, mention);
		if (!mention->end)
			continue;

		struct span before = { text, (size_t)(at - text) };
		struct mention_context context = mention_context_of(before, mention->end);
		mention->role = context.role;
		mention->reliable =
			context.reliable && !(at > text && at[-1] == '(' && !is_unnamed);
		if (context.plain && stands_for_code(before, mention, in_report))
			return true;
	}
	return false;
}

bool mention_same_place(const struct mention *a, const struct mention *b)
{
	return a->offset == b->offset && a->size == b->size && a->address == b->address &&
	       span_equal(a->function, b->function) && text_equal(a->module, b->module);
}
