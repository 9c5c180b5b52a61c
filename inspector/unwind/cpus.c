#include <elf.h>

#include "inspector/unwind/step.h"

/*
 * The code fills the bits above the address, but for bit 55, which tells the kernel's half from the
 * user's. How wide addresses are is the kernel's choice, so take the widest that leads to a file.
 */
static uint64_t strip_aarch64(const struct step *step, uint64_t address)
{
	static const uint8_t widths[] = { 52, 48, 47, 42, 39, 36, /* failing all: */ 48 };
	uint64_t stripped = address;

	for (size_t i = 0; i < COUNT_OF(widths); i++) {
		uint64_t code = UINT64_MAX << widths[i];

		stripped = address >> 55 & 1 ? address | code : address & ~code;
		if (step->is_placed(step->context, stripped - 1))
			break;
	}
	return stripped;
}

static const struct unwind_cpu cpus[] = {
	{ EM_X86_64, .sp = 7, .fp = 6, .link = NO_REGISTER, .fallback_name = "frame_pointer",
	  .fallback = step_x86_64_frame_pointer },
	{ EM_AARCH64, .sp = 31, .fp = 29, .link = 30, .strip = strip_aarch64,
	  .fallback_name = "frame_pointer", .fallback = step_aarch64_frame_pointer },
	{ EM_RISCV, .has_32_bit_form = true, .sp = 2, .fp = 8, .link = 1,
	  .fallback_name = "frame_pointer", .fallback = step_riscv_frame_pointer },
	{ EM_PPC64, .saves_below_sp = true, .sp = 1, .fp = 31, .link = 65,
	  .fallback_name = "back_chain", .fallback = step_ppc64_back_chain },
	{ EM_S390, .sp = 15, .fp = 11, .link = 14, .cfa_bias = 160, .fallback_name = "back_chain",
	  .fallback = step_s390x_back_chain },
};

const struct unwind_cpu *unwind_cpu_find(uint16_t machine, bool is64)
{
	for (size_t i = 0; i < COUNT_OF(cpus); i++)
		if (cpus[i].machine == machine && (is64 || cpus[i].has_32_bit_form))
			return &cpus[i];
	return NULL;
}
