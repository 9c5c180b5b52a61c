/*
 * For targets that decompress. A stream may ask for a dictionary of gigabytes; as under a worker's
 * --max-job-memory, that allocation then just fails.
 */
#pragma once

#include <sanitizer/asan_interface.h>

const char *__asan_default_options(void)
{
	return "allocator_may_return_null=1:max_allocation_size_mb=512";
}
