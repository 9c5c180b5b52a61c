/*
 * A kernel's variables and structs. Their addresses and layouts are asked of a question's files or
 * server, once each; their contents are read from the kernel's memory, and go nowhere.
 */
#pragma once

#include "cli/dump/booted_kernel.h"
#include "cli/question.h"

/* Set the first two fields, which must outlive it, and zero the last. */
struct kernel_data {
	struct question *question; /* its parameters are overwritten */
	struct booted_kernel *kernel;

	cJSON *layouts; /* private */
};

void kernel_data_fini(struct kernel_data *data);

/*
 * Call this first. It finds vmlinux by the kernel's build id, or else by its release, and then sets
 * the id. The error for an unknown kernel names both.
 */
MUST_CHECK bool kernel_data_find_vmlinux(struct kernel_data *data, struct error *err);

/* The run-time address of one of vmlinux's variables. */
MUST_CHECK bool kernel_data_variable(struct kernel_data *data, const char *name, uint64_t *address,
				     struct error *err);
