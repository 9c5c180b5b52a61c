/* A gdbstub over a crash dump: gdb reads no kdump file, and follows no dump's page tables. */
#pragma once

#include "cli/dump/cpus.h"

/* Answers on `fd` until gdb leaves. Each of `cpus` is a thread. */
MUST_CHECK bool dump_stub_serve(int fd, const struct booted_kernel *kernel,
				const struct dumped_cpu_array *cpus, struct error *err);
