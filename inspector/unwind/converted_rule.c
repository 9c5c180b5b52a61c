#include "inspector/unwind/converted_rule.h"

#include <dwarf.h>

static bool set_value(struct rule_value *value, uint64_t base, bool indirect, int64_t offset)
{
	*value = (struct rule_value){ (uint8_t)base, indirect, (int32_t)offset };
	return value->offset == offset;
}

static bool convert_sframe(const struct sframe_rule *from, struct rule_value *value)
{
	if (from->base == SFRAME_FROM_REGISTER)
		return from->number < NO_REGISTER &&
		       set_value(value, from->number, from->indirect, from->offset);
	return set_value(value, from->base ? BASE_CFA : BASE_UNCHANGED, from->indirect,
			 from->offset);
}

struct kernel_rule rule_from_sframe(const struct sframe *sframe, uint64_t address)
{
	const struct sframe_place *place = sframe ? sframe_find(sframe, address) : NULL;
	struct kernel_rule rule = { TABLE_SFRAME, FRAME_CALL };
	struct sframe_row row;

	if (!place || !sframe_find_row(sframe, place, address, &row) || !row.cfa.base ||
	    !convert_sframe(&row.cfa, &rule.cfa) || !convert_sframe(&row.fp, &rule.fp) ||
	    !convert_sframe(&row.ra, &rule.ra))
		return (struct kernel_rule){ 0 };
	rule.signal = place->function->signal_frame;
	return rule;
}

/* libdw gives each kind of rule as an expression. "Undefined" may be just its default. */
static bool convert_register(Dwarf_Frame *row, int number, struct rule_value *value)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_register(row, number, room, &ops, &count) != 0)
		return false;
	if (!count)
		return set_value(value, BASE_UNCHANGED, false, 0);
	if (count == 1 && ops[0].atom == DW_OP_regx)
		return ops[0].number < NO_REGISTER && set_value(value, ops[0].number, false, 0);
	return ops[0].atom == DW_OP_call_frame_cfa &&
	       (count == 1 || (count == 2 && ops[1].atom == DW_OP_plus_uconst)) &&
	       set_value(value, BASE_CFA, true, count == 2 ? (int64_t)ops[1].number : 0);
}

struct kernel_rule rule_from_cfi(Dwarf_CFI *cfi, enum rule_table table, const struct frame_abi *cpu,
				 uint64_t address, uint64_t *end)
{
	struct kernel_rule rule = { table, FRAME_CALL };
	AUTO_FREE Dwarf_Frame *row = NULL;
	Dwarf_Op *cfa;
	size_t count;

	*end = 0;
	if (!cfi || dwarf_cfi_addrframe(cfi, address, &row) != 0)
		return (struct kernel_rule){ 0 };

	int column = dwarf_frame_info(row, NULL, end, &rule.signal);
	if (column < 0 || dwarf_frame_cfa(row, &cfa, &count) != 0 || count != 1 ||
	    cfa->atom != DW_OP_bregx || cfa->number >= NO_REGISTER ||
	    !set_value(&rule.cfa, cfa->number, false, (int64_t)cfa->number2) ||
	    !convert_register(row, cpu->fp, &rule.fp) || !convert_register(row, column, &rule.ra) ||
	    (rule.ra.base == BASE_UNCHANGED && cpu->link == NO_REGISTER))
		return (struct kernel_rule){ 0 };
	return rule;
}
