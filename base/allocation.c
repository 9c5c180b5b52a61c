#include "base/allocation.h"

#include <dlfcn.h>
#include <errno.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/cleanup.h"

/* malloc() takes no context. */
static _Thread_local uint64_t failures;
static _Thread_local jmp_buf *guard;
static void (*_Atomic on_failure)(size_t size);

uint64_t allocation_failures(void)
{
	return failures;
}

bool allocation_guard(void (*run)(void *context), void *context)
{
	jmp_buf escape;

	if (setjmp(escape))
		return false;
	guard = &escape;
	run(context);
	guard = NULL;
	return true;
}

void allocation_on_failure(void (*handler)(size_t size))
{
	on_failure = handler;
}

#if !SANITIZED

/* The function of this name in the C library, or in an allocator that is preloaded. */
#define NEXT(name)                                                                                 \
	({                                                                                         \
		static void *_Atomic next_;                                                        \
		(__typeof__(name) *)(atomic_load_explicit(&next_, memory_order_relaxed)            \
					     ?: (next_ = dlsym(RTLD_NEXT, #name)));                \
	})

static void *checked(void *memory, size_t size)
{
	if (memory || !size)
		return memory;

	void (*handler)(size_t) = on_failure;
	failures++;
	if (handler)
		handler(size);
	if (guard)
		longjmp(*TAKE(guard), 1);
	return NULL;
}

void *malloc(size_t size)
{
	return checked(NEXT(malloc)(size), size);
}

void *calloc(size_t nmemb, size_t size)
{
	size_t total;

	return checked(NEXT(calloc)(nmemb, size),
		       __builtin_mul_overflow(nmemb, size, &total) ? SIZE_MAX : total);
}

void *realloc(void *ptr, size_t size)
{
	return checked(NEXT(realloc)(ptr, size), size);
}

int posix_memalign(void **memptr, size_t alignment, size_t size)
{
	int code = NEXT(posix_memalign)(memptr, alignment, size);

	if (code == ENOMEM)
		checked(NULL, size);
	return code;
}

#endif
