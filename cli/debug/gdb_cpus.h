/* What gdb and a gdbstub agree on for each CPU, and where its kernel is to be looked for. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
	GDB_REGISTERS_MAX = 32
};

/* All are 64-bit and little-endian. */
struct gdb_cpu {
	const char *name;     /* as arch_name_of() gives it */
	const char *gdb_name; /* as in a target description */
	/* The DWARF numbers of the registers that come before the pc in a `g` packet. */
	size_t register_count;
	uint8_t registers[GDB_REGISTERS_MAX];
	/* The area in which KASLR puts the kernel; or 0, if only the registers can tell. */
	uint64_t kernel_area, kernel_area_size;
};

/* By either name; or NULL. */
const struct gdb_cpu *gdb_cpu_find(const char *name);
