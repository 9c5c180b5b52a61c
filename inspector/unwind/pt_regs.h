/* Steps through the registers that a kernel saves at an exception, an interrupt or a system call.
 */
#pragma once

#include "inspector/unwind/step.h"

/* Whether the kernel stacks of this CPU can be unwound. */
bool pt_regs_are_known(const struct frame_abi *cpu);

/* On all of those CPUs, the kernel has the upper half of the addresses. */
static inline bool is_kernel_address(uint64_t address)
{
	return address >> 63;
}

/*
 * Makes the code that the struct pt_regs at `address` was saved from the caller. Registers from
 * user mode give STEP_USER_MODE, and what cannot be registers STEP_CORRUPT.
 */
enum step_outcome step_through_pt_regs(struct step *step, uint64_t address);

/* The same for what an x86-64 itself pushes. The other registers are as they were. */
enum step_outcome step_through_iret_frame(struct step *step, uint64_t address);
