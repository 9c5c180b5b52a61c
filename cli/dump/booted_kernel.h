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

/* A member of a struct. One of size 0 is missing, and cannot be read. */
struct kernel_field {
	uint64_t offset, size;
};

struct kernel_addresses {
	ARRAY_FIELDS(uint64_t);
};

/* These are false if the memory cannot be read. The first takes an unsigned number or a pointer. */
bool kernel_read_field(const struct booted_kernel *kernel, uint64_t base, struct kernel_field field,
		       uint64_t *value);
bool kernel_read_pointer(const struct booted_kernel *kernel, uint64_t address, uint64_t *value);
/* As much of a string as fits. */
bool kernel_read_text(const struct booted_kernel *kernel, uint64_t address, char *text,
		      size_t capacity);

/*
 * Replaces `entries` with the addresses of the struct list_heads that `head` links. If the list is
 * broken, `fault` says how, and `entries` has those that either end leads to.
 */
MUST_CHECK bool kernel_read_list(const struct booted_kernel *kernel, uint64_t head,
				 struct kernel_addresses *entries, struct error *fault);
