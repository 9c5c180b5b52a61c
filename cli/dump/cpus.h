/* What each CPU of a dumped kernel was doing. */
#pragma once

#include "cli/dump/dump.h"
#include "cli/dump/saved_registers.h"

#define ANY_PID UINT64_MAX

struct dumped_cpu {
	uint64_t current, idle; /* tasks; 0 if they cannot be read */
	uint64_t current_pid;   /* or ANY_PID */
	bool has_panicked, is_offline, has_registers;
	bool has_numbered_note; /* they are from a note that has the CPU's number for a pid */
	struct registers registers;
	uint64_t pid; /* that they must be of; or ANY_PID */
};
DEFINE_ARRAY(dumped_cpu);

/* Appends them by number. Memory that is missing is no failure: it adds lines to `problems`. */
MUST_CHECK bool dumped_cpus_read(struct dump *dump, struct kernel_data *data,
				 const struct saved_registers *saved, struct dumped_cpu_array *cpus,
				 struct buffer *problems, struct error *err);
