#include "cli/debug/gdb_cpus.h"

#include "base/text.h"

static const struct gdb_cpu cpus[] = {
	{ "x86_64",
	  "i386:x86-64",
	  16,
	  { 0, 3, 2, 1, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 },
	  0xffffffff80000000,
	  1 << 30 },
	{ "aarch64", "aarch64", 32, { 0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
				      11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
				      22, 23, 24, 25, 26, 27, 28, 29, 30, 31 } },
};

const struct gdb_cpu *gdb_cpu_find(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(cpus); i++)
		if (text_equal(cpus[i].name, name) || text_equal(cpus[i].gdb_name, name))
			return &cpus[i];
	return NULL;
}
