#include "inspector/unwind/kernel_sites.h"

#include <fnmatch.h>

#include "inspector/addresses/index/address_index.h"
#include "inspector/debug_pair.h"
#include "inspector/unwind/converted_rule.h"
#include "inspector/unwind/orc.h"
#include "inspector/unwind/rule_index.h"
#include "inspector/unwind/tables.h"

struct kernel_tables {
	bool loaded;
	struct rule_index *index; /* with this, the rest is unused */
	const struct orc_table *orc;
	struct error orc_problem; /* or ERR_NONE */
	struct unwind_tables general;
};

static const struct {
	const char *pattern;
	enum code_role role;
	bool is_planted; /* the kernel puts its address on stacks */
} roles[] = {
	{ "ret_from_fork", CODE_STACK_BASE, true },
	{ "ret_from_fork_asm", CODE_STACK_BASE, true },
	{ "ret_from_kernel_thread*", CODE_STACK_BASE, true },
	{ "secondary_startup_64*", CODE_STACK_BASE },
	{ "common_startup_64", CODE_STACK_BASE },
	{ "__primary_switched", CODE_STACK_BASE },
	{ "__secondary_switched", CODE_STACK_BASE },
	{ "kernel_entry", CODE_STACK_BASE },
	{ "smpboot_entry", CODE_STACK_BASE },
	{ "entry_SYS*", CODE_USER_ENTRY },
	{ "syscall_return_via_sysret", CODE_USER_ENTRY },
	{ "swapgs_restore_regs_and_return_to_usermode", CODE_USER_ENTRY },
	{ "el0?(t_32|t_64)_@(sync|irq|fiq|error)?(_compat)", CODE_USER_ENTRY },
	{ "ret_to_user", CODE_USER_ENTRY },
	{ "el1[ht]_64_@(sync|irq|fiq|error)", CODE_KERNEL_ENTRY },
	{ "vectors", CODE_KERNEL_ENTRY },
	{ "do_vint", CODE_IRQ_SWITCH },
	{ "ftrace_caller", CODE_FTRACE_CALL },
	{ "ftrace_regs_caller", CODE_FTRACE_CALL },
	{ "ftrace_call", CODE_FTRACE_CALL },
	{ "ftrace_regs_call", CODE_FTRACE_CALL },
	{ "ftrace_common", CODE_FTRACE_CALL },
	{ "return_to_handler", CODE_FTRACE_RETURN, true },
	{ "arch_rethook_trampoline", CODE_KRETPROBE_RETURN, true },
	{ "*kretprobe_trampoline", CODE_KRETPROBE_RETURN, true },
};

void kernel_sites_fini(struct kernel_sites *sites)
{
	free(sites->tables);
}

static enum code_role role_of(const struct debug_file *file, const struct function_symbol *symbol,
			      bool planted_only)
{
	for (size_t i = 0; symbol && file->identity.kind != KIND_MODULE && i < COUNT_OF(roles); i++)
		if ((roles[i].is_planted || !planted_only) &&
		    fnmatch(roles[i].pattern, symbol->name, FNM_EXTMATCH) == 0)
			return roles[i].role;
	return CODE_ORDINARY;
}

static bool load_tables(struct kernel_tables *tables, struct resolver *resolver, struct error *err)
{
	struct debug_file *holder;
	struct debug_pair pair;

	if (tables->loaded)
		return true;
	tables->loaded = true;
	if (!resolver_prepare(resolver, err) || !rule_index_of(resolver->file, &tables->index, err))
		return false;
	if (tables->index)
		return true;
	if (!unwind_tables_load(&tables->general, resolver, err) ||
	    !debug_pair_open(resolver->catalog, &resolver->file->identity.build_id, &pair, err))
		return false;
	if (elf_find_section(&resolver->file->image, ORC_SECTION) &&
	    (!debug_pair_require(&pair, ORC_SECTION, &holder, &tables->orc_problem) ||
	     !orc_table_of(holder, &tables->orc, &tables->orc_problem)))
		tables->orc = NULL;
	return tables->orc_problem.kind != ERR_NO_MEMORY || fail_no_memory(err);
}

/* These two are false if the index is malformed. */
static bool find_in_orc(struct kernel_tables *tables, uint64_t address, struct kernel_rule *rule)
{
	if (tables->index) {
		*rule = (struct kernel_rule){ tables->index->has_orc ? TABLE_ORC : TABLE_NONE };
		return packed_rules_find(&tables->index->orc, address, rule);
	}
	*rule = tables->orc ? orc_table_find(tables->orc, address) : (struct kernel_rule){ 0 };
	return true;
}

static bool find_in_others(struct kernel_tables *tables, const struct frame_abi *cpu,
			   uint64_t address, struct kernel_rule *rule)
{
	const struct unwind_tables *general = &tables->general;
	uint64_t end;

	*rule = rule_from_sframe(general->sframe, address);
	if (!rule->kind)
		*rule = rule_from_cfi(general->eh_frame, TABLE_EH_FRAME, cpu, address, &end);
	if (!rule->kind)
		*rule = rule_from_cfi(general->debug_frame, TABLE_DEBUG_FRAME, cpu, address, &end);
	return !tables->index || packed_rules_find(&tables->index->debug_frame, address, rule);
}

/* ORC leaves out some whole functions, such as __crash_kexec(), where a dump's registers stop. */
static bool find_rule(struct kernel_tables *tables, const struct frame_abi *cpu, uint64_t address,
		      const struct function_symbol *function, struct kernel_rule *rule)
{
	struct kernel_rule other;

	if (!find_in_orc(tables, address, rule))
		return false;
	if (rule->kind || !function || !function->size)
		return true;
	if (!find_in_orc(tables, function->address, &other))
		return false;
	if (other.kind)
		return true;
	if (!find_in_others(tables, cpu, address, &other))
		return false;
	if (other.kind)
		*rule = other;
	return true;
}

/* `own` is the file's address for `address`. */
static bool fill_site(struct kernel_tables *tables, struct resolver *resolver, uint64_t address,
		      uint64_t own, enum address_use use, struct kernel_site *site,
		      struct error *err)
{
	struct debug_file *file = resolver->file;
	const struct function_symbol *symbol = symbol_table_find(resolver->symbols, own);

	site->is_placed = true;
	site->is_planted = use == ADDRESS_RETURN && symbol && symbol->address == own &&
			   role_of(file, symbol, true);

	uint64_t within = own - (use == ADDRESS_RETURN && !site->is_planted);
	const struct elf_section *section = symbol_table_section(resolver->symbols, within);
	if (!section || !(section->flags & SHF_EXECINSTR)) {
		site->role = CODE_DATA;
		return true;
	}
	symbol = symbol_table_find(resolver->symbols, within);
	site->role = role_of(file, symbol, false);
	/* The cold part that GCC splits off is not where a function is entered. */
	if (symbol && symbol->size && !strstr(symbol->name, ".cold")) {
		site->function_start = symbol->address + (address - own);
		site->function_size = symbol->size;
	}
	return find_rule(tables, &arch_find(file->image.machine)->frames, within, symbol,
			 &site->rule) ||
	       address_index_reject(file, err);
}

bool kernel_sites_find(struct kernel_sites *sites, uint64_t address, enum address_use use,
		       struct kernel_site *site, cJSON *result, struct error *err)
{
	const struct address_space *space = sites->space;
	struct json_writer out = json_writer_into(result);
	struct kernel_tables *tables = NULL;
	struct module_address found;
	struct error ignored;

	*site = (struct kernel_site){ 0 };
	if (!sites->tables)
		sites->tables = calloc(space->module_count + 1, sizeof *sites->tables);
	if (!sites->tables)
		return fail_no_memory(err);
	if (address_space_locate(space, address, use, &found, &ignored)) {
		struct resolver *resolver = &found.module->resolver;

		tables = &sites->tables[found.module - space->modules];
		if (!load_tables(tables, resolver, err) ||
		    !fill_site(tables, resolver, address, found.address, use, site, err))
			return false;
	}
	if (!address_space_describe(space, address, site->is_planted ? ADDRESS_PC : use, &out, err))
		return false;
	if (tables && tables->orc_problem.kind != ERR_NONE)
		result_warn(result, "%s", tables->orc_problem.message);
	return true;
}
