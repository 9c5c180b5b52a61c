#include "inspector/explain/cpu.h"

#include <capstone/capstone.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"

enum {
	GENERAL_REGISTERS_MAX = 32
};

#define BIG(mode) ((unsigned)CS_MODE_BIG_ENDIAN | (mode))
#define X86_USUAL                                                                                    \
	"mov lea push pop call j ret test cmp add sub and or xor int3 nop inc dec imul shl shr sar " \
	"set cmov ud2 endbr lock rep bt neg not cltq"
#define ARM_NAMES "r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 fp ip sp lr"
#define SPARC_NAMES                                                                                \
	"g0 g1 g2 g3 g4 g5 g6 g7 o0 o1 o2 o3 o4 o5 sp o7 "                                         \
	"l0 l1 l2 l3 l4 l5 l6 l7 i0 i1 i2 i3 i4 i5 i6 i7"

/* A kernel prints instructions as numbers, so no row depends on its byte order. */
/* clang-format off */
static const struct report_cpu cpus[] = {
	{ &arch_x86_64, 1, NULL, "rax rdx rcx rbx rsi rdi rbp rsp r8 r9 r10 r11 r12 r13 r14 r15",
	  x86_access, 1, 15, CS_ARCH_X86, CS_MODE_64, CS_MODE_64, .usual = X86_USUAL },
	{ &arch_i386, 1, NULL, "eax ecx edx ebx esp ebp esi edi",
	  x86_access, 1, 15, CS_ARCH_X86, CS_MODE_32, CS_MODE_32, .usual = X86_USUAL },
	{ &arch_aarch64, 4, "x", "- - - - - - - - - - - - - - - - - - - - - - - - - - - - - fp lr sp",
	  aarch64_access, 4, 4, CS_ARCH_ARM64, .swaps_units = true },
	{ &arch_arm, 2, "r", ARM_NAMES,
	  thumb_access, 2, 4, CS_ARCH_ARM, CS_MODE_THUMB, .swaps_units = true },
	{ &arch_arm, 4, "r", ARM_NAMES,
	  arm_access, 4, 4, CS_ARCH_ARM, CS_MODE_ARM, .swaps_units = true },
	{ &arch_powerpc, 4, "r", NULL,
	  powerpc_access, 4, 4, CS_ARCH_PPC, BIG(CS_MODE_32), BIG(CS_MODE_64) },
	{ &arch_powerpc64, 4, "r", NULL,
	  powerpc_access, 4, 4, CS_ARCH_PPC, BIG(CS_MODE_32), BIG(CS_MODE_64) },
	{ &arch_s390, 0, "r", NULL,
	  s390_access, 2, 6, CS_ARCH_SYSZ, BIG(0), BIG(0), .starts_whole = true,
	  .fault_granule = 4096 },
	{ &arch_mips, 4, "r", NULL,
	  mips_access, 4, 4, CS_ARCH_MIPS, BIG(CS_MODE_MIPS32), BIG(CS_MODE_MIPS64) },
	{ &arch_mips, 2, "r" }, /* a log does not tell microMIPS from MIPS16 */
	{ &arch_sparc, 4, NULL, SPARC_NAMES,
	  sparc_access, 4, 4, CS_ARCH_SPARC, BIG(0), BIG(CS_MODE_V9) },
	{ &arch_sparc64, 4, NULL, SPARC_NAMES,
	  sparc_access, 4, 4, CS_ARCH_SPARC, BIG(0), BIG(CS_MODE_V9), .fault_granule = 8192 },
	{ &arch_m68k, 0, NULL, "d0 d1 d2 d3 d4 d5 d6 d7 a0 a1 a2 a3 a4 a5 a6",
	  NULL, 2, 22, CS_ARCH_M68K, BIG(CS_MODE_M68K_040) },
	{ &arch_riscv, 0, NULL, "zero ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 "
				"s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 t3 t4 t5 t6",
	  riscv_access,
#if CS_API_MAJOR >= 5
	  2, 4, CS_ARCH_RISCV, CS_MODE_RISCV32 | CS_MODE_RISCVC, CS_MODE_RISCV64 | CS_MODE_RISCVC,
	  .swaps_units = true
#endif
	},
	{ &arch_sh, 2, "r", NULL, NULL,
#if CS_API_MAJOR >= 5
	  2, 2, CS_ARCH_SH, CS_MODE_SH4A | CS_MODE_SHFPU, .swaps_units = true
#endif
	},
	{ &arch_loongarch, 4, "r", "zero ra tp sp a0 a1 a2 a3 a4 a5 a6 a7 t0 t1 t2 t3 t4 t5 t6 t7 t8 "
				   "u0 s9 s0 s1 s2 s3 s4 s5 s6 s7 s8", loongarch_access },
	{ &arch_alpha, 4, NULL, "v0 t0 t1 t2 t3 t4 t5 t6 t7 s0 s1 s2 s3 s4 s5 s6 a0 a1 a2 a3 a4 a5 "
				"t8 t9 t10 t11 ra pv at gp sp", alpha_access },
	{ &arch_parisc, 0, "r" },
	{ &arch_arc, 0, "r" },
	{ &arch_arcompact, 0, "r" },
	{ &arch_openrisc, 0, "r" },
	{ &arch_microblaze, 0, "r" },
	{ &arch_nios2, 0, "r" },
	{ &arch_hexagon, 0, "r" },
};
/* clang-format on */

const struct report_cpu *report_cpu_find(const struct arch *arch, unsigned unit)
{
	static const struct report_cpu unknown;

	for (size_t i = 0; i < COUNT_OF(cpus); i++)
		if (cpus[i].arch == arch && (!unit || !cpus[i].unit || cpus[i].unit == unit))
			return &cpus[i];
	return &unknown;
}

const struct logged_register *report_cpu_register(const struct report_cpu *cpu,
						  const struct log_report *report, uint64_t number)
{
	const char *rest = cpu->names ?: "";
	const struct logged_register *found = NULL;
	char name[24];

	if (number >= GENERAL_REGISTERS_MAX)
		return NULL;
	for (uint64_t i = 0; i <= number && text_next_word(&rest, " ", name, sizeof name); i++)
		if (i == number)
			found = report_register(report, name);
	if (found || !cpu->prefix)
		return found;
	snprintf(name, sizeof name, "%s%" PRIu64, cpu->prefix, number);
	return report_register(report, name);
}
