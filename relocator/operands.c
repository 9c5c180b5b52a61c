#include "relocator/operands.h"

static struct operand operand_of(const struct elf_image *image, const struct arch *arch,
				 struct elf_symbol symbol)
{
	struct operand operand = { symbol.value, symbol.section, OPERAND_FIXED };

	if (symbol.section == SHN_UNDEF || symbol.section == ELF_SECTION_COMMON)
		return (struct operand){ .kind = OPERAND_ELSEWHERE };
	if (symbol.other & arch->odd_address_mark)
		operand.value |= 1;
	if (symbol.section == ELF_SECTION_ABSOLUTE)
		return operand;
	if (symbol.section >= image->section_count)
		operand.kind = OPERAND_BROKEN;
	else if (section_is_movable(&image->sections[symbol.section]))
		operand.kind = OPERAND_MOVABLE;
	operand.thread_local = operand.kind == OPERAND_MOVABLE && symbol.type == STT_TLS;
	return operand;
}

bool operands_new(const struct elf_symbols *symbols, const struct arch *arch, struct operand **out,
		  struct error *err)
{
	/* Symbol 0 stands for the number 0, even in an empty table. */
	*out = calloc(symbols->count + 1, sizeof **out);
	if (!*out)
		return fail_no_memory(err);
	for (size_t i = 1; i < symbols->count; i++)
		(*out)[i] = operand_of(symbols->image, arch, elf_symbol_at(symbols, i));
	return true;
}
