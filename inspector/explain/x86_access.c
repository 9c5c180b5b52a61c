#include "base/text.h"
#include "inspector/explain/capstone_library.h"
#include "inspector/explain/memory_access.h"

/* False for one that no variable can be in, such as RIP. */
static bool dwarf_number(x86_reg reg, bool is_64_bit, unsigned *number)
{
	static const x86_reg wide[] = { X86_REG_RAX, X86_REG_RDX, X86_REG_RCX, X86_REG_RBX,
					X86_REG_RSI, X86_REG_RDI, X86_REG_RBP, X86_REG_RSP,
					X86_REG_R8,  X86_REG_R9,  X86_REG_R10, X86_REG_R11,
					X86_REG_R12, X86_REG_R13, X86_REG_R14, X86_REG_R15 };
	static const x86_reg narrow[] = { X86_REG_EAX, X86_REG_ECX, X86_REG_EDX, X86_REG_EBX,
					  X86_REG_ESP, X86_REG_EBP, X86_REG_ESI, X86_REG_EDI };

	*number = NO_REGISTER;
	for (unsigned i = 0; i < (is_64_bit ? COUNT_OF(wide) : COUNT_OF(narrow)); i++)
		if ((is_64_bit ? wide : narrow)[i] == reg)
			*number = i;
	return *number != NO_REGISTER || reg == X86_REG_INVALID;
}

/* Capstone's own account is wrong for many, such as `test` and `movups`. */
static bool direction_of(const char *mnemonic, unsigned position, enum access_direction *direction)
{
	const char *space = strrchr(mnemonic, ' '), *name = space ? space + 1 : mnemonic;

	if (text_lists_word("xchg xadd add adc sub sbb and or xor inc dec neg not shl shr sar sal "
			    "rol ror bts btr btc cmpxchg cmpxchg8b cmpxchg16b",
			    name) &&
	    (position == 0 || text_equal(name, "xchg")))
		*direction = ACCESS_UPDATE;
	else if (position > 0 || text_starts_with(name, "cmps") ||
		 text_lists_word("cmp test bt push call jmp mul imul div idiv", name))
		*direction = ACCESS_READ;
	else if (text_starts_with(name, "mov") || text_starts_with(name, "vmov") ||
		 text_starts_with(name, "set") || text_starts_with(name, "stos"))
		*direction = ACCESS_WRITE;
	else
		return false;
	return !text_lists_word("lea nop", name);
}

static bool read_operand(const cs_insn *instruction, unsigned position, bool is_64_bit,
			 struct memory_access *access)
{
	const cs_x86_op *operand = &instruction->detail->x86.operands[position];

	if (operand->type != X86_OP_MEM || operand->mem.segment == X86_REG_FS ||
	    operand->mem.segment == X86_REG_GS)
		return false;
	*access = (struct memory_access){
		.size = operand->size,
		.shift = (unsigned)__builtin_ctz((unsigned)operand->mem.scale | 8),
		.displacement = operand->mem.disp,
	};
	return direction_of(instruction->mnemonic, position, &access->direction) &&
	       dwarf_number(operand->mem.base, is_64_bit, &access->base) &&
	       dwarf_number(operand->mem.index, is_64_bit, &access->index);
}

size_t x86_access(const struct instruction_bytes *code, struct memory_access found[ACCESSES_MAX])
{
	struct error ignored; /* the report's `code` tells of it */
	const struct capstone *capstone = capstone_load(&ignored);
	cs_insn *instruction;
	size_t count = 0;
	csh handle;

	if (!capstone ||
	    capstone->open(CS_ARCH_X86, code->is_64_bit ? CS_MODE_64 : CS_MODE_32, &handle))
		return 0;
	capstone->option(handle, CS_OPT_DETAIL, CS_OPT_ON);
	if (capstone->disasm(handle, code->bytes.data, code->bytes.size, 0, 1, &instruction)) {
		for (unsigned i = 0; i < instruction->detail->x86.op_count && count < ACCESSES_MAX;
		     i++)
			count += read_operand(instruction, i, code->is_64_bit, &found[count]);
		capstone->free(instruction, 1);
	}
	capstone->close(&handle);
	return count;
}
