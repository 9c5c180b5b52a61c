/* The process that serves a dump to the gdb which this one is about to become. */
#pragma once

#include "cli/dump/dump.h"
#include "cli/dump/kernel_data.h"

/* `device` is for `target remote`. The process ends with this one. */
MUST_CHECK bool stub_process_start(struct dump *dump, struct kernel_data *data, struct path *device,
				   struct error *err);
