/* Symbol tables, line tables, DIEs and range lists, through the addresses of an ELF file. */
#include "inspector/addresses/resolver.h"
#include "tests/fuzz/one_file.h"

enum {
	SECTIONS_TRIED = 16,
	ADDRESSES_PER_SECTION = 24,
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	SCOPED(one_file_fini) struct one_file file = one_file_of(data, size);
	struct subject *subject = file.subject;
	struct resolver resolver = { subject, &file.catalog };
	unsigned tried = 0;
	struct error err;

	for (uint32_t i = 1; subject && i < subject->image.section_count; i++) {
		const struct elf_section *section = &subject->image.sections[i];

		if (!(section->flags & SHF_EXECINSTR) || tried++ >= SECTIONS_TRIED)
			continue;
		for (unsigned step = 0; step < ADDRESSES_PER_SECTION; step++) {
			AUTO_JSON cJSON *result = cJSON_CreateObject();
			uint64_t offset = section->size / ADDRESSES_PER_SECTION * step;

			if (!resolver_describe(&resolver, section->address + offset, ADDRESS_PC,
					       result, &err))
				return 0;
		}
	}
	return 0;
}
