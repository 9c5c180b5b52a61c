/*
 * Scope-bound ownership, and the few macros that every file needs.
 *
 *	AUTO_FREE char *name = NULL;			free()
 *	AUTO_CLOSE int fd = -1;				close()
 *	AUTO(reader_free) struct reader *in = NULL;	a _free function, see DEFINE_AUTO_FREE
 *	SCOPED(spool_fini) struct spool spool = ...;	a _fini function
 *
 * TAKE and TAKE_FD hand ownership on.
 */
#pragma once

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#define MUST_CHECK __attribute__((warn_unused_result))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
/* -1, 0 or 1, as qsort() wants. Join several with ?: for further keys. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define SCOPED(fini) __attribute__((cleanup(fini)))
#define AUTO(destructor) SCOPED(auto_##destructor)
#define AUTO_FREE SCOPED(auto_free)
#define AUTO_CLOSE SCOPED(fd_close)

/* Makes AUTO(destructor) available for pointers to `type`. */
#define DEFINE_AUTO_FREE(type, destructor)                                                         \
	static inline void auto_##destructor(__typeof__(type) **owner)                             \
	{                                                                                          \
		if (*owner)                                                                        \
			destructor(*owner);                                                        \
	}

#define TAKE(pointer)                                                                              \
	({                                                                                         \
		__typeof__(pointer) taken_ = (pointer);                                            \
		(pointer) = NULL;                                                                  \
		taken_;                                                                            \
	})

#define TAKE_FD(fd)                                                                                \
	({                                                                                         \
		int taken_ = (fd);                                                                 \
		(fd) = -1;                                                                         \
		taken_;                                                                            \
	})

/* Holds `mutex` to the end of the enclosing block. */
#define LOCK_SCOPE(mutex)                                                                          \
	SCOPED(auto_unlock) __attribute__((unused)) pthread_mutex_t *held_ = lock_and_return(mutex)

static inline void auto_free(void *owner)
{
	free(*(void **)owner);
}

/* Closes *fd if it is open, and marks it closed. */
static inline void fd_close(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

static inline pthread_mutex_t *lock_and_return(pthread_mutex_t *mutex)
{
	pthread_mutex_lock(mutex);
	return mutex;
}

static inline void auto_unlock(pthread_mutex_t **mutex)
{
	pthread_mutex_unlock(*mutex);
}
