#include "elf/symbols.h"

static bool open_table(const struct elf_image *image, uint32_t index, struct elf_symbols *symbols,
		       struct error *err)
{
	const struct elf_section *table = &image->sections[index];

	if (table->size % ELF_SIZEOF(image, Sym))
		return fail(err, ERR_BAD_INPUT, "%s: ends in the middle of a symbol", table->name);
	if (table->link >= image->section_count)
		return fail(err, ERR_BAD_INPUT,
			    "%s: its names are in section %u, which does not exist", table->name,
			    table->link);

	*symbols = (struct elf_symbols){
		.image = image,
		.table = table,
		.names = &image->sections[table->link],
		.count = table->size / ELF_SIZEOF(image, Sym),
	};
	for (uint32_t i = 1; i < image->section_count; i++)
		if (image->sections[i].type == SHT_SYMTAB_SHNDX && image->sections[i].link == index)
			symbols->large_indices = &image->sections[i];
	if (symbols->large_indices && symbols->large_indices->size / 4 < symbols->count)
		return fail(err, ERR_BAD_INPUT, "%s: shorter than its symbol table",
			    symbols->large_indices->name);
	return true;
}

bool elf_symbols_find_unchecked(const struct elf_image *image, uint32_t type,
				struct elf_symbols *symbols, struct error *err)
{
	for (uint32_t i = 1; i < image->section_count; i++)
		if (image->sections[i].type == type)
			return open_table(image, i, symbols, err);
	*symbols = (struct elf_symbols){ .image = image };
	return true;
}

static bool check_names(const struct elf_symbols *symbols, struct error *err)
{
	enum {
		NAMES_SIZE_FREE = 16 << 20,
		NAME_SIZE_MEAN_MAX = 1 << 10,
	};
	uint64_t total = 0;

	if (!symbols->count ||
	    !bytes_lack_nul(elf_section_bytes(symbols->names), NAME_SIZE_MEAN_MAX / 2))
		return true;

	/* A name may be in the table once, and be the end of some others. */
	uint64_t budget = NAMES_SIZE_FREE + 4 * symbols->names->size +
			  (uint64_t)symbols->count * NAME_SIZE_MEAN_MAX;
	for (size_t i = 1; i < symbols->count && total <= budget; i++) {
		struct elf_symbol symbol = elf_symbol_at(symbols, i);

		total += strlen(elf_symbol_name(symbols, &symbol));
	}
	return total <= budget || fail(err, ERR_BAD_INPUT, "its symbols have absurdly long names");
}

bool elf_symbols_find(const struct elf_image *image, uint32_t type, struct elf_symbols *symbols,
		      struct error *err)
{
	return elf_symbols_find_unchecked(image, type, symbols, err) && check_names(symbols, err);
}

#define FIELD(image, entry, name)                                                                  \
	((entry) + ((image)->is64 ? offsetof(Elf64_Sym, name) : offsetof(Elf32_Sym, name)))

struct elf_symbol elf_symbol_at(const struct elf_symbols *symbols, size_t index)
{
	const struct elf_image *image = symbols->image;
	const uint8_t *entry = symbols->table->data + index * ELF_SIZEOF(image, Sym);
	unsigned word = elf_word_size(image);
	bool big = image->big_endian;
	uint8_t info = *FIELD(image, entry, st_info);
	uint32_t section = (uint32_t)load_uint(FIELD(image, entry, st_shndx), 2, big);

	if (section == SHN_XINDEX && symbols->large_indices)
		section = (uint32_t)load_uint(symbols->large_indices->data + 4 * index, 4, big);
	else if (section >= SHN_LORESERVE)
		section = section == SHN_ABS ? ELF_SECTION_ABSOLUTE : ELF_SECTION_COMMON;

	return (struct elf_symbol){
		.value = load_uint(FIELD(image, entry, st_value), word, big),
		.size = load_uint(FIELD(image, entry, st_size), word, big),
		.name_offset = (uint32_t)load_uint(entry, 4, big),
		.section = section,
		.type = ELF64_ST_TYPE(info),
		.binding = ELF64_ST_BIND(info),
		.other = *FIELD(image, entry, st_other),
	};
}

void elf_symbol_set_value(const struct elf_symbols *symbols, size_t index, uint64_t value)
{
	const struct elf_image *image = symbols->image;
	uint8_t *entry = symbols->table->data + index * ELF_SIZEOF(image, Sym);

	store_uint(FIELD(image, entry, st_value), elf_word_size(image), image->big_endian, value);
}

void elf_symbol_lower_section(const struct elf_symbols *symbols, size_t index, uint32_t section)
{
	const struct elf_image *image = symbols->image;
	uint8_t *field =
		FIELD(image, symbols->table->data + index * ELF_SIZEOF(image, Sym), st_shndx);
	bool large = section >= SHN_LORESERVE;

	store_uint(field, 2, image->big_endian, large ? SHN_XINDEX : section);
	if (symbols->large_indices)
		store_uint(symbols->large_indices->data + 4 * index, 4, image->big_endian,
			   large ? section : 0);
}

const char *elf_symbol_name(const struct elf_symbols *symbols, const struct elf_symbol *symbol)
{
	const char *name = elf_string(symbols->names, symbol->name_offset);

	return name ? name : "";
}
