/* One step of unwinding, from a frame's registers to its caller's. Each method is a function. */
#pragma once

#include <elfutils/libdw.h>

#include "inspector/sframe/decode.h"
#include "inspector/unwind/memory_reader.h"
#include "inspector/unwind/registers.h"

/* All the memory there is. */
struct stack {
	struct memory_reader *memory;
	unsigned word_size;
	bool big_endian;
};

/* False if the word is not wholly at hand. */
bool stack_read(const struct stack *stack, uint64_t address, uint64_t *value);

/* The function that a frame is in, as far as it is known. Addresses are as loaded. */
struct function_code {
	uint64_t start, size; /* a size of 0: unknown */
	const uint8_t *bytes; /* `size` of them, or NULL */
};

enum step_outcome {
	STEP_DONE,
	STEP_NO_RULE, /* the method knows nothing of this place */
	STEP_OUTERMOST,
	STEP_STACK_CUT_OFF,    /* `culprit` is the address */
	STEP_REGISTER_MISSING, /* `culprit` is its number */
	STEP_BAD_RULE,
	STEP_GOES_DOWN, /* the chain leads below SP */

	/* Only in a kernel: */
	STEP_USER_MODE,  /* `culprit` is the user's pc */
	STEP_CORRUPT,    /* `culprit` is where registers should have been */
	STEP_NO_CODE,    /* the frame's pc cannot be a return address */
	STEP_TRAMPOLINE, /* the return address is kept elsewhere */
};

struct step {
	const struct frame_abi *cpu;
	const struct stack *stack;
	const struct registers *frame;
	struct function_code function;
	/* Whether an address lies in one of the files that were given. */
	bool (*is_placed)(void *context, uint64_t address);
	void *context;
	bool in_kernel;         /* so any frame may lead to another stack */
	unsigned address_width; /* in bits, below an authentication code; 0: unknown */

	/* Results, all zero at first. */
	struct registers caller;
	bool uncertain;
	uint64_t culprit;
};

/* Whether `address` is too far below SP to be on the same stack. A guard page parts two. */
static inline bool is_on_lower_stack(const struct registers *frame, uint64_t address)
{
	return address < frame->stack_floor && frame->stack_floor - address >= 4096;
}

/* These two give STEP_DONE, or name the culprit. */
enum step_outcome step_register(struct step *step, uint64_t number, uint64_t *value);
enum step_outcome step_read(struct step *step, uint64_t address, uint64_t *value);

/* Gives the caller's register `number` the word at `address`, if that can be known. */
void step_restore(struct step *step, unsigned number, uint64_t address);
/* Gives it the value that it has in this frame, if that is known. */
void step_keep(struct step *step, unsigned number);

/* Sets the caller's pc and SP, and is STEP_DONE. */
enum step_outcome step_return(struct step *step, uint64_t pc, uint64_t sp);

/*
 * Whether the link register of an interrupted frame seems still to hold its return address, which
 * `saved`, the return address found on the stack, then is not.
 */
bool step_link_is_unsaved(const struct step *step, uint64_t saved);

enum step_outcome step_by_sframe(struct step *step, const struct sframe_function *function,
				 const struct sframe_row *row);
/* `address` is the file's own, and within the call if the frame is in one. */
enum step_outcome step_by_cfi(struct step *step, Dwarf_CFI *cfi, uint64_t address);

/* The fallbacks, one for each enum frame_chain. */
enum step_outcome step_x86_64_frame_pointer(struct step *step);
enum step_outcome step_aarch64_frame_pointer(struct step *step);
enum step_outcome step_riscv_frame_pointer(struct step *step);
enum step_outcome step_ppc64_back_chain(struct step *step);
enum step_outcome step_s390x_back_chain(struct step *step);
