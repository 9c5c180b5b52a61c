/* Confines a worker before it sees any input. docs/security.md says what this promises. */
#pragma once

#include "base/allocation.h"
#include "worker/protocol.h"

/* Where the kernel refuses a step, this logs it and goes on. */
void sandbox_enter(const struct worker_setup *setup);
