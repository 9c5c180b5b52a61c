/*
 * compare_index FILE [COMPANION]...
 *
 * Makes the address index of FILE, and compares it with FILE on every symbol, every byte of code,
 * and the edges of all other sections. Prints "same: ..." or "no index: WHY"; a difference fails.
 */
#include <stdio.h>

#include "tests/fuzz/both_ways.h"
#include "tests/support/inspector/given_files.h"

enum {
	MARGIN = 16,
};

static bool compare_section(struct both_ways *both, uint32_t number, uint64_t *count,
			    struct error *err)
{
	const struct elf_section *section = &both->real.file->image.sections[number];
	bool is_code = section->flags & SHF_EXECINSTR;

	for (uint64_t i = 0; i < MARGIN + section->size + MARGIN; i++, ++*count) {
		if (i == 2 * (uint64_t)MARGIN && i < section->size && !is_code)
			i = section->size;

		uint64_t address = section->address - MARGIN + i;
		if (!both_ways_compare(both, address, err) ||
		    (is_code && i % CODE_WINDOW_MAX == 0 &&
		     !both_ways_compare_contents(both, number, address, err)))
			return false;
	}
	return true;
}

static bool compare(struct given_files *files, struct bytes payload, struct error *err)
{
	struct debug_file *file = files->items[0];
	/* The index gets no catalog, as it must need no other file. */
	SCOPED(both_ways_fini) struct both_ways both = { { file, &files->catalog } };
	uint64_t count = 0;

	if (!index_open(file, payload, &both.indexed.file, err) ||
	    !both_ways_compare_symbols(&both, err))
		return false;
	for (uint32_t i = 1; i < file->image.section_count; i++)
		if (file->image.sections[i].flags & SHF_ALLOC &&
		    !compare_section(&both, i, &count, err))
			return false;
	printf("same: %" PRIu64 " addresses, from %zu bytes\n", count, payload.size);
	return true;
}

int main(int argc, char **argv)
{
	SCOPED(given_files_fini) struct given_files files = { { open_given, NULL, open_no_split } };
	AUTO_BUFFER struct buffer payload = { 0 };
	bool opened = true;
	struct error err;

	if (argc < 2 || argc > FILES_MAX + 1) {
		fputs("usage: compare_index FILE [COMPANION]...\n", stderr);
		return 2;
	}
	json_setup();
	for (int i = 1; opened && i < argc; i++)
		opened = add_file(&files, argv[i], &err);
	if (!opened || !address_index_write(files.items[0], &files.catalog, &payload, &err)) {
		printf("no index: %s\n", err.message);
		return 0;
	}
	if (compare(&files, buffer_bytes(&payload), &err))
		return 0;
	fprintf(stderr, "%s\n", err.message);
	return 1;
}
