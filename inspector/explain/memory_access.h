/*
 * The memory that one instruction reads or writes. But for x86 it is decoded here, as Capstone
 * lacks some of the CPUs, and the atomics with which kernels often first touch an object.
 */
#pragma once

#include "elf/arch.h"

enum access_direction {
	ACCESS_READ,
	ACCESS_WRITE,
	ACCESS_UPDATE, /* both */
};

enum index_extension {
	INDEX_WHOLE,
	INDEX_UNSIGNED_32,
	INDEX_SIGNED_32,
};

/* At base + (index << shift) + displacement. Registers go by DWARF number, or are NO_REGISTER. */
struct memory_access {
	enum access_direction direction;
	unsigned size;
	unsigned base, index, shift;
	enum index_extension extension;
	int64_t displacement;
};

enum {
	ACCESSES_MAX = 2 /* a copy has a source and a target; an address may be told in two ways */
};

/* From the instruction's first byte on, with each printed number's most significant byte first. */
struct instruction_bytes {
	struct bytes bytes;
	unsigned unit; /* the size of those numbers */
	bool is_64_bit;
	struct bytes earlier; /* what the log has before it */
};

/*
 * Returns how many it found: 0 for an instruction that makes none, or that it does not know. One
 * that draws on `earlier` holds only if the registers still give the same address.
 */
typedef size_t access_decoder(const struct instruction_bytes *code,
			      struct memory_access found[ACCESSES_MAX]);

access_decoder x86_access, aarch64_access, arm_access, thumb_access, powerpc_access, s390_access,
	mips_access, sparc_access, riscv_access, loongarch_access, alpha_access;
