/* One boot of a kernel, whose memory can be read: from a crash dump, or from a live guest. */
#pragma once

#include "base/build_id.h"
#include "elf/arch.h"
#include "inspector/unwind/memory_reader.h"

/* Plain data. Its texts are untrusted. */
struct booted_kernel {
	char release[128];        /* empty if it is not known */
	struct build_id build_id; /* likewise */
	struct arch_name arch;
	unsigned pointer_size;
	bool big_endian;
	uint64_t offset; /* of KASLR: a run-time address less the linked one */
	struct memory_reader *memory;
};
