/*
 * Notices every allocation that fails, in libraries too. Many of those report it as bad input, or
 * go on without what did not fit, so their results cannot be relied on to tell.
 *
 * This stands in front of malloc() and its kin, and passes each call on. A sanitizer must have them
 * to itself, so in such a build nothing is noticed.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Sanitizers also reserve terabytes, read /proc, and trace us from a process of their own. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED true
#elif defined(__clang__)
#define SANITIZED (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#else
#define SANITIZED false
#endif

/* How many have failed on this thread so far. */
uint64_t allocation_failures(void);

/*
 * For a library's function that uses an allocation without checking it, and holds no lock. At the
 * first failure `run` is left at once, what it had allocated is lost, and this is false.
 */
bool allocation_guard(void (*run)(void *context), void *context);

/* Has `handler` called, on the thread that asked, before each failure is returned. */
void allocation_on_failure(void (*handler)(size_t size));
