/* Where the unwinder gets memory from: the ranges of a request, or a crash dump. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct memory_reader {
	/* False unless all `length` bytes at the virtual `address` are at hand. */
	bool (*read)(struct memory_reader *self, uint64_t address, void *out, size_t length);
};
