/*
 * C++ and Rust symbols as their source spells them, by libiberty. A short name can ask for any
 * amount of text or time, so both are bounded. That takes SIGVTALRM and the process's virtual
 * timer: only one thread may demangle, while no other computes.
 */
#pragma once

#include "base/json_writer.h"

enum {
	DEMANGLED_MAX = 16 << 10 /* bytes */
};

/* For one question. A zeroed struct is ready. */
struct demangler {
	unsigned timeouts; /* after a few it gives up, so that a batch cannot multiply them */
};

/* Writes the demangled `name` as `key`, unless `name` is NULL, not mangled, or over a bound. */
void demangler_write(struct demangler *demangler, struct json_writer *json, const char *key,
		     const char *name);
