/* The kernel's log, from printk's ring buffer. VMCOREINFO describes that, so no debuginfo is
 * needed. */
#pragma once

#include "cli/dump/dump.h"

/*
 * Appends the log as a console shows it, but safe to print; and a line to `problems` if some of it
 * cannot be read. It fails if none can.
 */
MUST_CHECK bool printk_log_read(struct dump *dump, struct buffer *log, struct buffer *problems,
				struct error *err);
