/* Tells a pc from a return address by its label, the entries before it and the CPU. */
#pragma once

#include "inspector/addresses/resolver.h"
#include "inspector/oops/log_contents.h"

/* What one task or CPU has printed so far. A zeroed struct is its start. */
struct trace_history {
	struct mention pc;  /* the last that a register dump gave */
	bool pc_may_repeat; /* as the first entry of the trace */
	bool next_is_pc;
	struct span callee; /* the function of the last frame of this stack */
};

/* Sets `is_pc` and `callee`. A stack `is_saved` if it was recorded, and printed with no registers.
 */
void entry_use_decide(struct trace_history *history, struct log_entry *entry, bool is_saved);

/* Whether a frame shows that this kernel's WARN() is a call, whatever its CPU does today. */
bool entry_use_is_warn_call(const struct log_entry *entry);

/* How to resolve an entry. That depends on the CPU, which `image` tells unless it is NULL. */
enum address_use log_entry_use(const struct log_entry *entry, const struct elf_image *image);
