#include "inspector/oops/cpu_formats.h"

/* After show_regs(), the unwinder and asm/bug.h of each. The first that fits a line has it. */
static const struct cpu_format formats[] = {
	{ &arch_x86_64, .signs = { "RIP: ", "RIP [<", "RAX: " }, .only_64_bit = true,
	  .code_follows_pc = true, .warn_is_trap = true },
	{ &arch_i386, .signs = { "EIP: ", "EIP is at ", "EAX: " }, .code_follows_pc = true,
	  .warn_is_trap = true },
	{ &arch_aarch64, .signs = { "pstate: ", "pc : *+0x", "pc : [<* pstate: ", "x29: " },
	  .only_64_bit = true, .little_endian_code = true, .warn_is_trap = true },
	{ &arch_arm, .signs = { "pc : [<* psr: ", "r10: %x r9 : " } },
	{ &arch_openrisc, .signs = { "PC: %x SR: %x SP: ", "GPR00: %x GPR01: " },
	  .pc_line = "PC: %a SR: ", .big_endian = true },
	{ &arch_powerpc, &arch_powerpc64, .signs = { "NIP: ", "NIP [", "GPR00: " },
	  .big_endian = true, .warn_is_trap = true },
	{ &arch_s390, .signs = { "Krnl PSW ", "Krnl GPRS:", "Krnl Code:" }, .only_64_bit = true,
	  .big_endian = true, .warn_is_trap = true },
	{ &arch_riscv, .signs = { "epc : %x ra : ", "epc: %x ra : ", "sepc: ", "gp : %x tp : " },
	  .exception_entries =
		  "ret_from_exception handle_exception _new_vmalloc_restore_context_a0",
	  .little_endian_code = true, .warn_is_trap = true },
	{ &arch_mips, .signs = { "Hi : %x$", "epc : %x ", "Cause : %x (ExcCode" },
	  .exception_entries = "except_vec_vi_end handle_int", .big_endian = true },
	{ &arch_loongarch, .signs = { "pc %x ra %x tp ", "era : ", "ERA: " },
	  .exception_entries = "handle_vint", .warn_is_trap = true },
	{ &arch_sparc64, .signs = { "TSTATE: ", "TPC: <" }, .only_64_bit = true, .big_endian = true,
	  .links_to_call = true },
	{ &arch_sparc, .signs = { "PSR: %x PC: ", "PC: <" }, .big_endian = true,
	  .links_to_call = true },
	{ &arch_alpha, .signs = { "pc = [<", "pc is at " }, .only_64_bit = true },
	{ &arch_parisc, .signs = { "YZrvWESTHLNXBCVM", "r00-03 ", "IASQ: ", "IAOQ[0]: " },
	  .exception_entries = "handle_interruption", .big_endian = true, .warn_is_trap = true },
	{ &arch_m68k, .signs = { "PC: [<", "d0: %x d1: " }, .big_endian = true },
	{ &arch_sh, .signs = { "PR is at ", "PC : %x SP : " }, .warn_is_trap = true },
	{ &arch_arc, .signs = { "ECR: %x EFA: ", "[ECR ]: " }, .pc_line = "ECR: * ERET: %a" },
	{ &arch_csky, .signs = { "PC: 0x%x (", "orig_a0: " } },
	{ &arch_hexagon, .signs = { "restart_r0: ", "elr: %x cause: " }, .pc_line = "elr: %a " },
	{ &arch_microblaze, .signs = { "Registers dump: mode=", "r1=%x, r2=" },
	  .pc_line = "r29=* rPC=%a" },
	{ &arch_nios2, .signs = { "r1: %x r2: %x r3: %x r4: ", "ea: %x estatus: " },
	  .pc_line = "ea: %a " },
	{ &arch_xtensa, .signs = { "a00: %x ", "pc: %x, ps: " }, .pc_line = "pc: %a, ps: " },
};

const struct cpu_format *cpu_format_of_line(const struct line_head *head)
{
	struct line_fields ignored;

	for (const struct cpu_format *cpu = formats; cpu < formats + COUNT_OF(formats); cpu++)
		for (size_t i = 0; i < COUNT_OF(cpu->signs) && cpu->signs[i]; i++)
			if (line_matches(head, cpu->signs[i], &ignored))
				return cpu;
	return NULL;
}

const struct cpu_format *cpu_format_of_arch(const struct arch *arch)
{
	static const struct cpu_format unknown;

	for (size_t i = 0; arch && i < COUNT_OF(formats); i++)
		if (formats[i].arch == arch || formats[i].arch_64 == arch)
			return &formats[i];
	return &unknown;
}
