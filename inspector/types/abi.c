#include "inspector/types/abi.h"

/* Only the CPUs that differ from `usual`. */
static const struct data_abi unusual[] = {
	{ .machine = EM_386, 64, 4, 16 },
	{ .machine = EM_68K, 16, 2, 16 },
	{ .machine = EM_ARM, 64, 8, 8 },
	{ .machine = EM_PPC, 32, 16, 16 },
	{ .machine = EM_PPC64, 128, 16, 16 },
	{ .machine = EM_QDSP6, 32, 8, 16, .short_enums = true },
	{ .machine = EM_S390, 256, 8, 16 },
};

const struct data_abi *data_abi_of(const struct elf_image *image)
{
	static const struct data_abi usual = { EM_NONE, 64, 16, 16 };

	for (size_t i = 0; i < COUNT_OF(unusual); i++)
		if (unusual[i].machine == image->machine)
			return &unusual[i];
	return &usual;
}
