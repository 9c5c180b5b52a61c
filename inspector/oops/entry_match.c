#include "inspector/oops/entry_match.h"

#include <inttypes.h>

#include "base/text.h"

enum {
	/* At each end of a log, as a check reads all the relocations of a section. */
	REPORTS_CHECKED = 128
};

static enum code_verdict check_code(const struct resolver *resolver,
				    const struct log_report *report,
				    const struct code_location *location)
{
	return report ? code_check(resolver, report, location->address) : CODE_UNKNOWN;
}

/* Of static functions of one name and size, the report's code may fit only one. */
static bool settle_by_code(const struct resolver *resolver, const struct log_report *report,
			   struct function_match *found)
{
	size_t fitting = 0, same = NO_INDEX;

	for (size_t i = 0; i < found->count; i++) {
		enum code_verdict verdict = check_code(resolver, report, &found->locations[i]);

		fitting += verdict != CODE_DIFFERS;
		same = verdict == CODE_SAME ? i : same;
	}
	if (fitting != 1 || same == NO_INDEX || found->function_count > CANDIDATES_MAX)
		return false;
	found->locations[0] = found->locations[same];
	found->count = 1;
	return true;
}

static void match_function(const struct resolver *resolver, const struct log_entry *entry,
			   const struct log_report *report, struct entry_match *match)
{
	const struct mention *mention = &entry->mention;
	struct printed_symbol printed = {
		.offset = mention->offset,
		.size = mention->size,
		.use = log_entry_use(entry, &resolver->file->image),
		.is_guess = mention->role == MENTION_STACK_WORD,
	};

	text_copy(printed.name, sizeof printed.name, mention->function.start,
		  mention->function.length);
	match->is_settled =
		function_match_find(resolver, &printed, &match->found, &match->problem) ||
		settle_by_code(resolver, report, &match->found);
	if (!match->is_settled)
		return;
	match->code = check_code(resolver, report, match->found.locations);
	if (!function_match_doubt(resolver, &printed, &match->found, &match->problem))
		match->problem.kind = ERR_NONE;
}

/* Whether it was built to be moved as it boots, by what each CPU needs for that. */
static bool is_movable(const struct resolver *resolver)
{
	static const char *const sections[] = { ".rela.dyn", ".data.reloc", ".vmlinux.info" };
	const struct elf_image *image = &resolver->file->image;

	for (size_t i = 0; i < COUNT_OF(sections); i++)
		if (elf_find_section(image, sections[i]))
			return true;
	return image->type == ET_DYN ||
	       symbol_table_named(resolver->symbols, "kaslr_get_random_long", NULL);
}

static bool place_address(const struct resolver *resolver, const struct log_entry *entry,
			  struct code_location *location, struct error *err)
{
	const struct elf_image *image = &resolver->file->image;
	const struct mention *mention = &entry->mention;
	bool is_return = location->use == ADDRESS_RETURN;
	uint64_t address = mention->address - is_return;

	if (image->type == ET_REL && !mention->module_base)
		return fail(err, ERR_NOT_FOUND, "the log does not say where %s was loaded",
			    mention->module);
	if (image->type != ET_REL)
		address -= entry->kernel.offset;
	else if (!module_text_at(symbol_table_module_text(resolver->symbols),
				 address - mention->module_base, &address))
		return fail(err, ERR_NOT_FOUND, "0x%" PRIx64 " is not in the code of this %s",
			    mention->address, mention->module);

	const struct elf_section *section = symbol_table_section(resolver->symbols, address);
	location->address = address + is_return;
	if (section && section->flags & SHF_EXECINSTR)
		return true;
	return fail(err, ERR_NOT_FOUND, "0x%" PRIx64 " is not in the code of vmlinux%s",
		    mention->address,
		    entry->kernel.has_offset
			    ? ", and the log names no module for it"
			    : ": it is a module's, or KASLR moved the kernel and the log has no "
			      "\"Kernel Offset:\"");
}

static void match_address(const struct resolver *resolver, const struct log_entry *entry,
			  const struct log_report *report, struct entry_match *match)
{
	const struct elf_image *image = &resolver->file->image;
	struct code_location *location = match->found.locations;
	uint64_t first;

	location->use = log_entry_use(entry, image);
	if (!place_address(resolver, entry, location, &match->problem))
		return;
	match->found.count = 1;
	match->is_settled = true;
	match->code = check_code(resolver, report, location);

	/* No call returns to the start of a function, unless it never returns. */
	const struct function_symbol *next =
		symbol_table_find(resolver->symbols, location->address);
	if (!entry->mention.reliable && next && next->address == location->address)
		location->use = ADDRESS_PC;
	if (match->code == CODE_SAME)
		return;
	if (image->type == ET_REL) {
		if (!module_text_at(symbol_table_module_text(resolver->symbols), 0, &first) ||
		    location->address - first !=
			    entry->mention.address - entry->mention.module_base)
			error_set(&match->problem, ERR_CONFLICT,
				  "this assumes that the loader added nothing before that section");
	} else if (!entry->kernel.has_offset && is_movable(resolver)) {
		match->is_settled = false;
		error_set(
			&match->problem, ERR_CONFLICT,
			"KASLR may have moved this kernel, and the log has no \"Kernel Offset:\"");
	} else if (!entry->kernel.has_offset && image->is64) {
		/* Most 64-bit kernels are moved, and a file need not show it. */
		error_set(&match->problem, ERR_CONFLICT,
			  "the log has no \"Kernel Offset:\", so this assumes that there was none");
	}
}

void entry_match_find(const struct resolver *resolver, const struct kernel_log *log,
		      const struct log_entry *entry, struct entry_match *match)
{
	const struct log_report *report = &log->reports.items[entry->report];
	bool reads_code = entry->report < REPORTS_CHECKED ||
			  log->reports.count - entry->report <= REPORTS_CHECKED;

	if (!reads_code || report->pc_entry != (size_t)(entry - log->entries.items))
		report = NULL;
	*match = (struct entry_match){ 0 };
	if (entry->mention.function.length)
		match_function(resolver, entry, report, match);
	else
		match_address(resolver, entry, report, match);
}
