/* Confines a worker before it sees any input. docs/security.md says what this promises. */
#pragma once

#include "worker/protocol.h"

/* Sanitizers reserve terabytes, read /proc, and trace us from a process of their own. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED true
#else
#define SANITIZED false
#endif

/* Where the kernel refuses a step, this logs it and goes on. */
void sandbox_enter(const struct worker_setup *setup);
