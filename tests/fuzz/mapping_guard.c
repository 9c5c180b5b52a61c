/*
 * Linked into every target. AddressSanitizer knows nothing of a mapped file's size, so a read past
 * its end would find the zeros that fill the last page. munmap() lifts the poison.
 */
#include <sanitizer/asan_interface.h>

#include "base/file.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): the names that the linker's --wrap gives. */
typeof(mapping_init) __real_mapping_init, __wrap_mapping_init;

bool __wrap_mapping_init(struct mapping *mapping, int fd, uint64_t size, bool writable,
			 struct error *err)
{
	if (!__real_mapping_init(mapping, fd, size, writable, err))
		return false;
	if (size)
		ASAN_POISON_MEMORY_REGION(mapping->data + size, -size % (size_t)getpagesize());
	return true;
}
/* NOLINTEND(bugprone-reserved-identifier) */
