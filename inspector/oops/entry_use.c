#include "inspector/oops/entry_use.h"

#include "base/text.h"
#include "inspector/oops/cpu_formats.h"

/*
 * After these a trace goes on with the interrupted pc, and gives no other sign of it. Names that
 * several CPUs use in different ways are in cpu_formats.c.
 */
static const char exception_entries[] =
	"el1h_64_irq el1h_64_fiq el1h_64_sync el1h_64_error el1_irq el1_fiq el1_sync el1_error "
	"el1_da el1_ia el1_sp_pc el1_pc el1_undef el1_dbg "
	"__irq_svc __fiq_svc __dabt_svc __pabt_svc __und_svc __und_svc_finish "
	"pgm_check_handler ext_int_handler io_int_handler mcck_int_handler";

struct function_name {
	char text[48];
};

static struct function_name name_of(struct span function)
{
	struct function_name name;

	text_copy(name.text, sizeof name.text, function.start ?: "", function.length);
	return name;
}

/* x86 prints the registers there, but not in a saved stack. */
static bool is_x86_entry(const char *name)
{
	return text_starts_with(name, "asm_sysvec_") || text_starts_with(name, "asm_exc_") ||
	       text_lists_word("asm_common_interrupt asm_spurious_interrupt", name);
}

static bool was_interrupted(const struct log_entry *entry, bool is_saved)
{
	struct function_name callee = name_of(entry->callee);

	/* For a while, some of arm64's entries were C functions that another one called. */
	if (text_starts_with(name_of(entry->mention.function).text, "el1"))
		return false;
	return text_lists_word(exception_entries, callee.text) ||
	       (is_saved && is_x86_entry(callee.text));
}

static bool frame_is_pc(struct trace_history *history, struct log_entry *entry, bool is_saved)
{
	const struct mention *mention = &entry->mention;

	/* x86 finds the saved pc on the stack, and prints it as a guess. */
	if (mention->role == MENTION_STACK_WORD)
		return mention_same_place(mention, &history->pc);

	bool is_pc = history->next_is_pc || mention->role == MENTION_INTERRUPTED ||
		     (history->pc_may_repeat && mention_same_place(mention, &history->pc));
	entry->callee = mention->callee.length ? mention->callee : history->callee;
	history->callee = mention->function;
	history->next_is_pc = history->pc_may_repeat = false;
	return is_pc || was_interrupted(entry, is_saved);
}

void entry_use_decide(struct trace_history *history, struct log_entry *entry, bool is_saved)
{
	const struct mention *mention = &entry->mention;
	enum mention_role role = mention->role;

	if (role == MENTION_PC || role == MENTION_FIRST_PC) {
		*history = (struct trace_history){ *mention, role == MENTION_FIRST_PC };
		entry->is_pc = true;
	} else if (role == MENTION_INSTRUCTION || role == MENTION_WARNING) {
		entry->is_pc = true;
	} else if (role != MENTION_LINK) {
		/* No call returns to the first byte of a function: that is a pointer to it. */
		entry->is_pc = frame_is_pc(history, entry, is_saved) ||
			       (mention->function.length && !mention->offset);
	}
}

bool entry_use_is_warn_call(const struct log_entry *entry)
{
	return entry->mention.reliable &&
	       text_starts_with(name_of(entry->mention.function).text, "warn_slowpath_");
}

enum address_use log_entry_use(const struct log_entry *entry, const struct elf_image *image)
{
	const struct cpu_format *cpu = cpu_format_of_arch(image ? arch_find(image->machine) : NULL);
	bool is_pc = entry->is_pc;

	if (image && entry->mention.role == MENTION_WARNING)
		is_pc &= cpu->warn_is_trap;
	if (cpu->exception_entries)
		is_pc |= text_lists_word(cpu->exception_entries, name_of(entry->callee).text);
	return is_pc || cpu->links_to_call ? ADDRESS_PC : ADDRESS_RETURN;
}
