/*
 * For libFuzzer targets. fuzz_NAME.c defines LLVMFuzzerTestOneInput(); its seeds are the files in
 * seeds/NAME/, and those that write(folder) in seeds_NAME.py makes.
 */
#pragma once

#include <sys/mman.h>

#include "base/file.h"
#include "base/workspace.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Limits low enough that a bomb is refused before it is slow. */
static const struct workspace fuzz_workspace = {
	.limits = {
		.member_size = 8 * MIB,
		.package_size = 16 * MIB,
		.section_size = 4 * MIB,
		.archive_depth = 2,
		.members = 1000,
		.addresses = 1000,
		.frames = 100,
	},
	.scratch.dir = "/tmp",
};

/* A writable copy with no slack after it, which the caller frees. */
static inline uint8_t *fuzz_copy(const uint8_t *data, size_t size)
{
	uint8_t *copy = malloc(size ? size : 1);

	if (!copy)
		abort();
	return memcpy(copy, data, size);
}

/* The input as a file, whose descriptor the caller closes. */
static inline struct region fuzz_file(const uint8_t *data, size_t size)
{
	int fd = memfd_create("input", MFD_CLOEXEC);
	struct error err;

	if (fd < 0 || !fd_write(fd, BYTES(data, size), &err))
		abort();
	return (struct region){ fd, 0, size };
}
