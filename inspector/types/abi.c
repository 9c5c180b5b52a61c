#include "inspector/types/abi.h"

/* Only the CPUs that differ from `usual`. */
static const struct data_abi unusual[] = {
	{ EM_386, 64, 4 },     { EM_68K, 16, 2 },   { EM_ARM, 64, 8 },         { EM_PPC, 32, 16 },
	{ EM_PPC64, 128, 16 }, { EM_S390, 256, 8 }, { EM_QDSP6, 32, 8, true },
};

const struct data_abi *data_abi_of(const struct elf_image *image)
{
	static const struct data_abi usual = { EM_NONE, 64, 16 };

	for (size_t i = 0; i < COUNT_OF(unusual); i++)
		if (unusual[i].machine == image->machine)
			return &unusual[i];
	return &usual;
}
