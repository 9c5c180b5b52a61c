#include "inspector/sframe/sframe.h"

#include <inttypes.h>

#include "base/range_map.h"
#include "elf/relocations.h"
#include "elf/symbols.h"

static int compare_relocations(const void *left, const void *right)
{
	const struct elf_relocation *a = left, *b = right;

	return COMPARE(a->offset, b->offset);
}

/* Lists them by offset, without the NONE ones that discarded functions leave. */
static bool list_relocations(const struct elf_image *image, const struct elf_section *target,
			     struct elf_relocation_array *list, struct error *err)
{
	const struct elf_section *section = elf_find_relocations(image, target);
	struct elf_relocations table = { 0 };

	if (section && !elf_relocations_open(image, section, &table, err))
		return false;
	for (size_t i = 0; i < table.count; i++) {
		struct elf_relocation entry = elf_relocation_at(&table, i);

		if (entry.type)
			array_push(list, entry);
	}
	array_sort(list, compare_relocations);
	return array_check(list, err);
}

static bool place_at_symbol(const struct elf_symbols *symbols, const struct elf_relocation *entry,
			    struct sframe_place *place, struct error *err)
{
	const struct elf_image *image = symbols->image;

	if (entry->symbol >= symbols->count)
		return fail(
			err, ERR_BAD_INPUT,
			".sframe: symbol %u does not exist, for the function at offset 0x%" PRIx64,
			entry->symbol, place->function->field_offset);

	struct elf_symbol symbol = elf_symbol_at(symbols, entry->symbol);
	if (symbol.section == SHN_UNDEF || symbol.section >= image->section_count)
		return true;

	const struct elf_section *section = &image->sections[symbol.section];
	uint64_t offset = symbol.value + entry->addend;
	if (section->flags & SHF_ALLOC && offset <= section->size) {
		place->section = section;
		place->address = section->address + offset;
	}
	return true;
}

/*
 * The relocations say where the functions are, but must not be applied: up to binutils 2.44,
 * `ld -r` merges its inputs' tables, yet places the relocations as if it had not. Their order is
 * still right. Only linkers that do not merge keep the functions of discarded code, so where the
 * counts differ, the offsets can be trusted.
 */
static bool place_by_relocations(struct sframe *sframe, const struct elf_image *image,
				 const struct elf_section *section, struct error *err)
{
	AUTO_ARRAY struct elf_relocation_array list = { 0 };
	struct elf_symbols symbols;

	if (!list_relocations(image, section, &list, err) ||
	    !elf_symbols_find_unchecked(image, SHT_SYMTAB, &symbols, err))
		return false;

	const struct elf_relocation *entries = list.items;
	size_t count = list.count;
	for (size_t i = 0; count && i < sframe->count; i++) {
		struct elf_relocation key = { .offset = sframe->places[i].function->field_offset };
		const struct elf_relocation *entry =
			count == sframe->count
				? &entries[i]
				: bsearch(&key, entries, count, sizeof key, compare_relocations);

		if (entry && !place_at_symbol(&symbols, entry, &sframe->places[i], err))
			return false;
	}
	return true;
}

/*
 * Without PCREL a start counts from the section, but only once GNU ld has merged the tables, which
 * it marks as sorted. Other linkers just apply the assembler's PC-relative relocations.
 */
static uint64_t linked_start(const struct sframe_function *function, uint64_t section_address)
{
	bool from_section =
		(function->header.flags & (SFRAME_SORTED | SFRAME_PCREL)) == SFRAME_SORTED;

	return section_address + (from_section ? 0 : function->field_offset) +
	       (uint64_t)function->start;
}

static bool place_by_addresses(struct sframe *sframe, const struct elf_image *image,
			       const struct elf_section *section, struct error *err)
{
	SCOPED(range_map_fini) struct range_map code = { 0 };
	size_t index;

	for (uint32_t i = 1; i < image->section_count; i++)
		if (sframe_section_is_code(&image->sections[i]))
			range_map_add(&code, image->sections[i].address,
				      image->sections[i].address + image->sections[i].size, i);
	if (!range_map_seal(&code, err))
		return false;
	for (size_t i = 0; i < sframe->count; i++) {
		struct sframe_place *place = &sframe->places[i];

		place->address = linked_start(place->function, section->address);
		if (range_map_find(&code, place->address, &index))
			place->section = &image->sections[index];
	}
	return true;
}

static int compare_places(const void *left, const void *right, void *places)
{
	const struct sframe_place *a = (struct sframe_place *)places + *(const uint32_t *)left;
	const struct sframe_place *b = (struct sframe_place *)places + *(const uint32_t *)right;

	return COMPARE(a->address, b->address) ?: COMPARE(a, b);
}

static bool read_and_place(struct sframe *sframe, const struct elf_image *image, struct error *err)
{
	const struct elf_section *section = elf_find_section(image, SFRAME_SECTION);

	if (!sframe_section_init(&sframe->section, elf_section_bytes(section), err))
		return false;
	sframe->count = sframe->section.functions.count;
	sframe->places = calloc(sframe->count + 1, sizeof *sframe->places);
	sframe->by_address = calloc(sframe->count + 1, sizeof *sframe->by_address);
	if (!sframe->places || !sframe->by_address)
		return fail_no_memory(err);
	for (size_t i = 0; i < sframe->count; i++)
		sframe->places[i].function = &sframe->section.functions.items[i];
	if (!(image->type == ET_REL ? place_by_relocations : place_by_addresses)(sframe, image,
										 section, err))
		return false;
	for (size_t i = 0; i < sframe->count; i++)
		if (sframe->places[i].section && sframe->places[i].function->size)
			sframe->by_address[sframe->placed_count++] = (uint32_t)i;
	qsort_r(sframe->by_address, sframe->placed_count, sizeof *sframe->by_address,
		compare_places, sframe->places);
	return true;
}

static void sframe_fini(void *attachment)
{
	struct sframe *sframe = attachment;

	sframe_section_fini(&sframe->section);
	free(sframe->places);
	free(sframe->by_address);
}

static bool sframe_init(void *attachment, struct debug_file *file, struct catalog *catalog,
			struct error *err)
{
	struct sframe *sframe = attachment;

	return read_and_place(sframe, &file->image, err) ||
	       fail_within(err, "%s", file->identity.name);
}

bool sframe_of(struct debug_file *file, const struct sframe **out, struct error *err)
{
	static const struct attachment_type type = { sizeof(struct sframe), sframe_init,
						     sframe_fini };

	return debug_file_attachment(file, &type, NULL, (void **)out, err);
}

const struct sframe_place *sframe_find(const struct sframe *sframe, uint64_t address)
{
	size_t low = 0, high = sframe->placed_count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (sframe->places[sframe->by_address[middle]].address <= address)
			low = middle + 1;
		else
			high = middle;
	}

	/* The last to start wins: old linkers let the PLT's entry run into the next function. */
	const struct sframe_place *place =
		low ? &sframe->places[sframe->by_address[low - 1]] : NULL;
	return place && address - place->address < place->function->size ? place : NULL;
}
