#include "inspector/oops/mention_role.h"

#include <ctype.h>

#include "base/text.h"

enum {
	BEFORE_MAX = 320 /* bounds the work for each of a line's addresses */
};

/* The word before the address. */
static const struct {
	const char *words;
	enum mention_role role;
} labels[] = {
	{ "RIP EIP IP rIP ip INEXACT NIP TPC IAOQ interrupt Exception", MENTION_PC },
	{ "pc PC epc sepc ERA era PSW ERET", MENTION_FIRST_PC },
	{ "lr LR ra RA RPC PR BLK O7 I7 r2", MENTION_LINK },
	{ "Trace Caller", MENTION_FRAME },
};

/* Words anywhere before it. These come first. */
static const struct {
	const char *words[2];
	enum mention_role role;
} phrases[] = {
	{ { "IAOQ[1]", "" }, MENTION_INSTRUCTION },
	{ { "WARNING: ", " at" }, MENTION_WARNING },
	{ { "Badness at", "" }, MENTION_WARNING },
	/* Its other headings have no registers behind them, and name the caller of kfree(). */
	{ { "BUG: KFENCE: ", " read in" }, MENTION_FIRST_PC },
	{ { "BUG: KFENCE: ", " write in" }, MENTION_FIRST_PC },
	{ { " by insn @", "" }, MENTION_FIRST_PC },
	{ { "CFI failure at", "" }, MENTION_INSTRUCTION },
	{ { "Missing ENDBR:", "" }, MENTION_INSTRUCTION },
	{ { "ernel BUG at", "" }, MENTION_INSTRUCTION },
	{ { "skipped: idling at", "" }, MENTION_INSTRUCTION },
	{ { "hard LOCKUP @", "" }, MENTION_INSTRUCTION },
	{ { "an invalid instruction at", "" }, MENTION_INSTRUCTION },
};

/* Numbers and addresses stand between a label and its symbol, and so does "is at". */
static bool is_filler(const char *word)
{
	size_t length = strlen(word);

	return text_lists_word("is at", word) || strspn(word, DIGITS) == length ||
	       (length >= 3 && strspn(word, HEX_DIGITS "x") == length);
}

/* Takes the last word that is no filler off `text`, and returns where it ended. */
static const char *take_last_word(struct span *text, char *word, size_t capacity)
{
	while (text->length) {
		const char *end = text->start + text->length;

		while (text->length && is_word_part(text->start[text->length - 1]))
			text->length--;
		text_copy(word, capacity, text->start + text->length,
			  (size_t)(end - text->start) - text->length);
		if (!*word)
			text->length--;
		else if (!is_filler(word))
			return end;
	}
	*word = 0;
	return text->start;
}

static struct mention_context read_label(struct span before)
{
	char label[24], word[24];
	const char *after = take_last_word(&before, label, sizeof label);
	size_t words = 0;

	if (!*label)
		return (struct mention_context){ MENTION_FRAME, .plain = true };
	while (words < 4 && (take_last_word(&before, word, sizeof word), *word))
		words += !text_lists_word("Call Krnl RP Function entered", word);

	/* Arm: "callee [module] from caller". A callee's name may have dots in it. */
	if (text_equal(label, "from"))
		return (struct mention_context){ words < 4 ? MENTION_FRAME : MENTION_CALLER,
						 .plain = !words };

	/* A host may be called pc, but nothing ties its name to what follows. */
	after += strspn(after, " )");
	if (islower((uint8_t)*label) && *after != ':' && !text_starts_with(after, "is at"))
		return (struct mention_context){ MENTION_CALLER };
	for (size_t i = 0; i < COUNT_OF(labels); i++)
		if (text_lists_word(labels[i].words, label))
			return (struct mention_context){ labels[i].role, .plain = !words };
	return (struct mention_context){ MENTION_CALLER };
}

static struct mention_context read_before(struct span before)
{
	for (size_t i = 0; before.length && i < COUNT_OF(phrases); i++)
		if (span_holds(before, phrases[i].words[0]) &&
		    span_holds(before, phrases[i].words[1]))
			return (struct mention_context){ phrases[i].role, .plain = true };
	return read_label(before);
}

struct mention_context mention_context_of(struct span before, const char *after)
{
	if (before.length > BEFORE_MAX)
		before = (struct span){ before.start + before.length - BEFORE_MAX, BEFORE_MAX };
	while (before.length && before.start[before.length - 1] == ' ')
		before.length--;

	struct mention_context context = read_before(before);
	after += strspn(after, " ");
	if (before.length && before.start[before.length - 1] == '?')
		context.role = MENTION_STACK_WORD;
	else if (text_starts_with(after, "(P)") || text_starts_with(after, "(PK)") ||
		 text_starts_with(after, "(PF)"))
		context.role = MENTION_INTERRUPTED;

	/* s390 marks a guess with parentheses, PowerPC in words, and arm64 a link register with L.
	 */
	context.reliable = context.role != MENTION_STACK_WORD && !span_holds(before, "([<") &&
			   !text_starts_with(after, "(unreliable)") &&
			   !text_starts_with(after, "(L)");
	return context;
}
