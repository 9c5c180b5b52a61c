/* The registers of one frame, by their DWARF numbers. struct frame_abi names those that matter. */
#pragma once

#include "elf/arch.h"

enum {
	UNWIND_REGISTERS = NO_REGISTER
};

struct registers {
	uint64_t pc;
	/* Stopped at any instruction, as the innermost frame is, rather than in a call. */
	bool interrupted;
	/* SP, or where that is unknown, the lowest that it can be. */
	uint64_t stack_floor;
	uint64_t values[UNWIND_REGISTERS];
	bool known[UNWIND_REGISTERS];
};

static inline bool register_known(const struct registers *registers, uint64_t number)
{
	return number < UNWIND_REGISTERS && registers->known[number];
}

static inline void register_set(struct registers *registers, unsigned number, uint64_t value)
{
	registers->values[number] = value;
	registers->known[number] = true;
}
