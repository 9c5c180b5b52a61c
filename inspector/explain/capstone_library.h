/*
 * Capstone, loaded on first use. It has 77,000 relocations, so linking it would add 1.5 ms and
 * 3 MB to the start of every worker and command.
 */
#pragma once

#include <capstone/capstone.h>

#include "base/error.h"

struct capstone {
	__typeof__(cs_open) *open;
	__typeof__(cs_close) *close;
	__typeof__(cs_option) *option;
	__typeof__(cs_disasm) *disasm;
	__typeof__(cs_free) *free;
};

/*
 * NULL, with ERR_UNSUPPORTED, if it cannot be loaded. Only the first call opens a file, so a worker
 * makes that one before it is confined. For one thread only.
 */
const struct capstone *capstone_load(struct error *err);
