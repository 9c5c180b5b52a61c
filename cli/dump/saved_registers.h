/* Where each CPU's kernel saves the registers that unwinding starts from. */
#pragma once

#include "cli/dump/kernel_data.h"
#include "inspector/unwind/registers.h"

enum {
	PRSTATUS_PID_AT = 32
};

/* Plain data. */
struct saved_registers {
	const struct arch *arch;

	/* The rest is private. */
	const struct booted_kernel *kernel;
	const struct register_places *places;
	struct kernel_field frame, pc, fp, sp;
};

/* ERR_UNSUPPORTED for a CPU other than x86-64 and AArch64. */
MUST_CHECK bool saved_registers_init(struct saved_registers *saved, struct kernel_data *data,
				     struct error *err);

/* Those that the task, which does not run, left at its last context switch. */
bool saved_registers_of_task(const struct saved_registers *saved, uint64_t task,
			     struct registers *out);

/* Those of a struct elf_prstatus, and its pid. False if it is too short. */
bool saved_registers_of_prstatus(const struct saved_registers *saved, struct bytes prstatus,
				 struct registers *out, uint64_t *pid);

/* The same for the note at that address, which kexec fills. False if it has not. */
bool saved_registers_of_note(const struct saved_registers *saved, uint64_t note,
			     struct registers *out);
