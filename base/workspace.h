/* What one file or question may cost. The messages that enforce each limit name its flag. */
#pragma once

#include <stdint.h>

#include "base/file.h"

struct limits {
	uint64_t member_size;   /* --max-member-size: one file, unpacked */
	uint64_t package_size;  /* --max-package-size: all of a package, unpacked */
	uint64_t section_size;  /* --max-section-size: one ELF section, inflated */
	uint64_t archive_depth; /* --max-archive-depth: archives within a package */
	uint64_t members;       /* --max-members: entries in a package */
	uint64_t addresses;     /* --max-addresses: in one batch */
	uint64_t frames;        /* --max-frames: in one unwound stack */
};

#define GIB (UINT64_C(1) << 30)
#define MIB (UINT64_C(1) << 20)

#define LIMITS_DEFAULT                                                                             \
	((struct limits){                                                                          \
		.member_size = 16 * GIB,                                                           \
		.package_size = 128 * GIB,                                                         \
		.section_size = 8 * GIB,                                                           \
		.archive_depth = 2,                                                                \
		.members = 1000000,                                                                \
		.addresses = 100000,                                                               \
		.frames = 1024,                                                                    \
	})

/* What every piece of work on a file needs from its surroundings. */
struct workspace {
	struct limits limits;
	struct scratch scratch;
	uint64_t memory; /* --max-job-memory; 0 if there is no such limit */
};
