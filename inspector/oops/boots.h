/* Which kernel a log is from. One log may hold several boots, of different kernels. */
#pragma once

#include "inspector/oops/report.h"

/* The last is the current one. Running out of memory is sticky. */
DEFINE_ARRAY(logged_kernel);

enum kernel_line {
	NAMES_NO_KERNEL,
	NAMES_KERNEL, /* a release in a report, as on the line "CPU:" */
	NAMES_BOOT,   /* the banner */
};

/*
 * Adds what a line says to the current boot, or starts another if that is of a different kernel.
 * There must be a current one. Mail may have wrapped the release onto `next_line`.
 */
enum kernel_line boots_read_line(struct logged_kernel_array *boots, const char *line,
				 const char *message, const char *next_line);

/* The machine has started again, with the same kernel until the log names another. */
void boots_restart(struct logged_kernel_array *boots);

static inline struct logged_kernel *boots_current(const struct logged_kernel_array *boots)
{
	return &boots->items[boots->count - 1];
}
