/*
 * Symbol tables, line tables, DIEs and range lists, through the addresses of a file. If the file
 * can have an address index, that must give the same answers.
 */
#include <stdio.h>

#include "tests/fuzz/bare_dwarf.h"
#include "tests/fuzz/both_ways.h"

/* Small seeds have their code at the start of a section. */
enum {
	SECTIONS_TRIED = 2,
	BYTES_TRIED = 72,
	STRIDE = 9,
};

static bool try_addresses(struct both_ways *both, struct error *err)
{
	const struct elf_image *image = &both->real.file->image;
	unsigned tried = 0;

	for (uint32_t i = 1; i < image->section_count; i++) {
		if (!(image->sections[i].flags & SHF_EXECINSTR) || tried++ >= SECTIONS_TRIED)
			continue;
		for (unsigned offset = 0; offset < BYTES_TRIED; offset += STRIDE) {
			uint64_t address = image->sections[i].address + offset;

			if (!(both->indexed.file ? both_ways_compare(both, address, err)
						 : describe_as_text(&both->real, address,
								    &both->real_text, err)))
				return false;
		}
	}
	return !both->indexed.file || both_ways_compare_symbols(both, err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	SCOPED(one_file_fini) struct one_file file = one_file_of_dwarf(data, size);
	SCOPED(both_ways_fini) struct both_ways both = { { file.file, &file.catalog } };
	AUTO_BUFFER struct buffer payload = { 0 };
	struct error err;

	if (!file.file)
		return 0;
	if ((address_index_write(file.file, &file.catalog, &payload, &err) &&
	     !index_open(file.file, buffer_bytes(&payload), &both.indexed.file, &err)) ||
	    (!try_addresses(&both, &err) && err.kind == ERR_CONFLICT)) {
		fprintf(stderr, "%s\n", err.message);
		abort();
	}
	return 0;
}
