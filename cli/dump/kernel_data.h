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

/* The same, but a variable that this kernel lacks is no failure: `found` says. */
MUST_CHECK bool kernel_data_optional_variable(struct kernel_data *data, const char *name,
					      uint64_t *address, bool *found, struct error *err);

/* One row of a table of the members that some code reads. */
struct wanted_field {
	/*
	 * Such as "task_struct.thread.sp"; of an array, its first element; or only a struct's name,
	 * for its size. Of several, with spaces between, the first that the kernel has counts.
	 */
	const char *paths;
	struct kernel_field *field;
	bool is_optional; /* its size is then 0 if it is missing */
};

MUST_CHECK bool kernel_data_fields(struct kernel_data *data, const struct wanted_field *wanted,
				   size_t count, struct error *err);

/* Replaces the question's parameters with one that names vmlinux. */
void kernel_data_name_vmlinux(struct kernel_data *data, const char *parameter);
