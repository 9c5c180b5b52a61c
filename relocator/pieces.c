#include "relocator/pieces.h"

#include <limits.h>
#include <sys/param.h>

#include "base/text.h"
#include "elf/symbols.h"

/* More than any producer asks for; without a bound, padding could multiply the file. */
enum {
	PIECE_ALIGNMENT_MAX = 64
};

void pieces_fini(struct pieces *pieces)
{
	free(pieces->first);
	free(pieces->order);
}

static int compare_names(const void *left, const void *right, void *sections)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	const struct elf_section *all = sections;
	int order = strcmp(all[a].name, all[b].name);

	return order ? order : COMPARE(a, b);
}

bool pieces_place(struct pieces *pieces, struct elf_image *image, struct error *err)
{
	pieces->first = calloc(image->section_count + 1, sizeof *pieces->first);
	pieces->order = calloc(image->section_count + 1, sizeof *pieces->order);
	if (!pieces->first || !pieces->order)
		return fail_no_memory(err);
	for (uint32_t i = 1; i < image->section_count; i++)
		if (elf_section_is_debug(&image->sections[i]) &&
		    strnlen(image->sections[i].name, NAME_MAX) < NAME_MAX)
			pieces->order[pieces->count++] = i;
	qsort_r(pieces->order, pieces->count, sizeof *pieces->order, compare_names,
		image->sections);

	for (size_t i = 1; i < pieces->count; i++) {
		uint32_t before = pieces->order[i - 1], index = pieces->order[i];
		const struct elf_section *previous = &image->sections[before];
		struct elf_section *piece = &image->sections[index];

		if (!text_equal(piece->name, previous->name))
			continue;
		piece->address = align_up(previous->address + previous->size,
					  MIN(piece->alignment, PIECE_ALIGNMENT_MAX));
		pieces->first[index] = pieces->first[before] ? pieces->first[before] : before;
		pieces->first[pieces->first[index]] = pieces->first[index];
	}
	return true;
}

static bool move_symbols(const struct pieces *pieces, const struct elf_image *image,
			 struct error *err)
{
	struct elf_symbols symbols;

	if (!elf_symbols_find_unchecked(image, SHT_SYMTAB, &symbols, err))
		return false;
	for (size_t i = 1; i < symbols.count; i++) {
		struct elf_symbol symbol = elf_symbol_at(&symbols, i);

		if (symbol.section >= image->section_count || !pieces->first[symbol.section])
			continue;
		elf_symbol_set_value(&symbols, i,
				     symbol.value + image->sections[symbol.section].address);
		elf_symbol_lower_section(&symbols, i, pieces->first[symbol.section]);
	}
	return true;
}

bool pieces_join(const struct pieces *pieces, struct elf_image *image, struct spool *storage,
		 struct error *err)
{
	static const uint8_t padding[PIECE_ALIGNMENT_MAX];

	if (!move_symbols(pieces, image, err))
		return false;
	for (size_t i = 0; i < pieces->count; i++) {
		uint32_t index = pieces->order[i];

		if (!pieces->first[index])
			continue;

		struct elf_section *whole = &image->sections[pieces->first[index]];
		struct elf_section *piece = &image->sections[index];
		if (piece == whole)
			whole->offset = storage->size;

		size_t gap = whole->offset + piece->address - storage->size;
		if (!writer_write(&storage->writer, BYTES(padding, gap), err) ||
		    !writer_write(&storage->writer, elf_section_bytes(piece), err))
			return false;
		whole->size = storage->size - whole->offset;
		if (piece != whole)
			*piece = (struct elf_section){ .name = "" };
	}
	if (!spool_seal(storage, err))
		return false;
	for (uint32_t i = 1; i < image->section_count; i++)
		if (pieces->first[i] == i && image->sections[i].size)
			image->sections[i].data = storage->data + image->sections[i].offset;
	return true;
}
