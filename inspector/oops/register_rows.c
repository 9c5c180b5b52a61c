#include "inspector/oops/register_rows.h"

#include <ctype.h>
#include <stdio.h>

#include "base/text.h"

/* What a number follows in the names of general and control registers. */
static const char families[] = "r x a t s v d g o l i u b m cr dr sr lc sa cs";

static const char other_names[] =
	/* x86 */
	"rax rbx rcx rdx rsi rdi rbp rsp rip orig_rax eax ebx ecx edx esi edi ebp esp eip eflags "
	"cs ds fs gs knlgs pkru "
	/* Many */
	"pc lr sp fp ip ra gp tp sr psr hi lo status cause esr "
	/* Arm, PowerPC, RISC-V, MIPS and LoongArch */
	"pstate nip ctr msr cr xer cfar dar dear dsisr epc sepc badaddr badva badv era "
	/* SPARC, Alpha and PA-RISC */
	"tstate tpc tnpc npc y ret_pc pv at ps iir isr ior "
	/* The rest */
	"tea mach macl gbr pr ecr efa eret stat bta blk lps lpe lpc tls orig_a0 elr psp ugp usr "
	"rpc ear fsr ea estatus depc excvaddr lbeg lend lcount sar";

/* A name, apart from its number. */
struct register_name {
	char family[12];
	int number; /* or -1 */
};

/* Rows that are not named after their first register. */
static const char *read_row_name(const char *text, struct register_name *name)
{
	if (text_starts_with(text, "Krnl GPRS")) {
		*name = (struct register_name){ "r", 0 };
		return text + strlen("Krnl GPRS");
	}
	if (*text == '%' && text[1] && strchr("GOLI", text[1]) && text[2] == ':') {
		*name = (struct register_name){ { (char)tolower(text[1]) }, 0 };
		return text + 2;
	}
	return NULL;
}

/* Reads a word, and returns its end. The family is empty unless it names a register. */
static const char *read_name(const char *text, struct register_name *name)
{
	const char *end = read_row_name(text, name);
	char word[sizeof name->family] = "";
	size_t length = 0;

	if (end)
		return end;
	if (*text == '$') {
		word[length++] = 'r';
		text += 1 + (text[1] == ' ');
	}
	for (; isalnum((uint8_t)*text) || *text == '_'; text++)
		if (length < sizeof word - 1)
			word[length++] = (char)tolower((uint8_t)*text);

	*name = (struct register_name){ "", -1 };
	if (length && text_lists_word(other_names, word)) {
		memcpy(name->family, word, sizeof word);
		return text;
	}

	size_t letters = strcspn(word, DIGITS), digits = strspn(word + letters, DIGITS);
	if (!letters || !digits || digits > 2 || letters + digits < length)
		return text;
	name->number = (int)strtol(word + letters, NULL, 10);
	word[letters] = 0;
	if (text_equal(word, "gpr") || text_lists_word(families, word))
		TEXT_SET(name->family, *word == 'g' && word[1] ? "r" : word);
	/* PA-RISC names a row by its range: "r00-03". */
	return *text == '-' ? text + 1 + strspn(text + 1, DIGITS) : text;
}

/* A register's whole width, perhaps after x86's segment or inside "[<>]". Returns its end or NULL.
 */
static const char *read_value(const char *text, uint64_t *value, bool *is_64_bit)
{
	if (strspn(text, HEX_DIGITS) == 4 && text[4] == ':')
		text += 5;
	text += strspn(text, "[<");
	text += text_starts_with(text, "0x") ? 2 : 0;

	const char *end = printed_number(text, value);
	if (!end || (end - text != 8 && end - text != 16) || !strchr(" ,(>]", *end))
		return NULL;
	*is_64_bit |= end - text == 16;
	return end;
}

/* A number goes up by one for each further value. */
static const char *read_values(const char *text, struct register_name name,
			       struct register_row *row)
{
	while (row->count < REGISTER_ROW_MAX) {
		struct logged_register *next = &row->items[row->count];
		const char *end =
			read_value(text + strspn(text, " :="), &next->value, &row->is_64_bit);

		if (!end)
			break;
		row->count++;
		text = end;
		if (name.number < 0) {
			memcpy(next->name, name.family, sizeof next->name);
			break;
		}
		snprintf(next->name, sizeof next->name, "%.3s%u", name.family,
			 (uint8_t)name.number++);
	}
	return text;
}

static bool read_unnamed_row(const struct line_head *head, const struct logged_register *last,
			     struct register_row *row)
{
	struct line_fields fields;

	if (line_matches(head, "Krnl PSW : %x %a", &fields)) {
		*row = (struct register_row){ { { "pc", fields.address } }, 1, true };
		return true;
	}
	if (!last || !text_lists_word("r3 r7 r11", last->name) ||
	    !line_matches(head, "%x %x %x %x$", &fields))
		return false;
	read_values(head->text,
		    (struct register_name){ "r", (int)strtol(last->name + 1, NULL, 10) + 1 }, row);
	return true;
}

bool register_row_read(const struct line_head *head, const struct logged_register *last,
		       struct register_row *row)
{
	*row = (struct register_row){ 0 };
	if (strstr(head->text, " is at "))
		return false;
	if (read_unnamed_row(head, last, row))
		return row->count;
	for (const char *at = head->text; *at;) {
		struct register_name name;
		const char *end = read_name(at, &name);

		if (*name.family)
			end = read_values(end, name, row);
		else if (at == head->text)
			return false;
		at = end + strcspn(end, " ");
		at += *at == ' ';
	}
	return row->count;
}
