/* Symbol tables, line tables, DIEs and range lists, through the addresses of a file. */
#include "inspector/addresses/resolver.h"
#include "tests/fuzz/bare_dwarf.h"

/* Small seeds have their code at the start of a section. */
enum {
	SECTIONS_TRIED = 2,
	BYTES_TRIED = 72,
	STRIDE = 9,
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	SCOPED(one_file_fini) struct one_file file = one_file_of_dwarf(data, size);
	struct resolver resolver = { file.file, &file.catalog };
	unsigned tried = 0;
	struct error err;

	for (uint32_t i = 1; file.file && i < file.file->image.section_count; i++) {
		const struct elf_section *section = &file.file->image.sections[i];

		if (!(section->flags & SHF_EXECINSTR) || tried++ >= SECTIONS_TRIED)
			continue;
		for (unsigned offset = 0; offset < BYTES_TRIED; offset += STRIDE) {
			AUTO_JSON cJSON *result = cJSON_CreateObject();

			if (!resolver_describe(&resolver, section->address + offset, ADDRESS_PC,
					       result, &err))
				return 0;
		}
	}
	return 0;
}
