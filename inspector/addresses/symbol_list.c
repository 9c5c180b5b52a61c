#include "inspector/addresses/symbol_list.h"

#include <sys/param.h>

#include "base/text.h"
#include "elf/mini_debuginfo.h"
#include "elf/relocations.h"
#include "elf/symbols.h"

/* On 64-bit PowerPC ELFv1, a function's symbol names a descriptor in .opd, led by its address. */
struct descriptors {
	const struct elf_section *section; /* or NULL */
	struct range_map relocated;        /* for ET_REL: from an offset to a relocation's index */
	struct elf_relocations relocations;
};

static const struct elf_section *find_descriptors(const struct elf_image *image)
{
	return arch_find(image->machine)->has_descriptors ? elf_find_section(image, ".opd") : NULL;
}

static bool descriptors_init(struct descriptors *opd, const struct elf_image *image,
			     struct error *err)
{
	opd->section = find_descriptors(image);
	if (!opd->section || image->type != ET_REL)
		return true;

	const struct elf_section *rela = elf_find_relocations(image, opd->section);
	if (!rela || !rela->data)
		return true;
	if (!elf_relocations_open(image, rela, &opd->relocations, err))
		return false;
	for (size_t i = 0; i < opd->relocations.count; i++) {
		uint64_t offset = elf_relocation_at(&opd->relocations, i).offset;

		range_map_add(&opd->relocated, offset, offset + 1, i);
	}
	return range_map_seal(&opd->relocated, err);
}

static void descriptors_fini(struct descriptors *opd)
{
	range_map_fini(&opd->relocated);
}

static bool place_symbol(const struct elf_image *image, const struct elf_symbol *symbol,
			 uint64_t *address)
{
	if (symbol->section == SHN_UNDEF || symbol->section >= image->section_count)
		return false;
	*address = symbol->value +
		   (image->type == ET_REL ? image->sections[symbol->section].address : 0);
	return image->sections[symbol->section].flags & SHF_ALLOC;
}

static bool follow_descriptor(const struct descriptors *opd, const struct elf_symbols *symbols,
			      uint64_t *address)
{
	uint64_t offset = *address - opd->section->address;
	size_t index;

	if (symbols->image->type != ET_REL) {
		struct cursor c = elf_section_cursor(symbols->image, opd->section);

		cursor_seek(&c, offset);
		*address = cursor_u64(&c);
		return !c.failed;
	}
	if (!range_map_find(&opd->relocated, offset, &index))
		return false;

	struct elf_relocation relocation = elf_relocation_at(&opd->relocations, index);
	if (relocation.symbol >= symbols->count)
		return false;

	struct elf_symbol target = elf_symbol_at(symbols, relocation.symbol);
	target.value += relocation.addend;
	return place_symbol(symbols->image, &target, address);
}

/* Mapping symbols, such as Arm's $t and RISC-V's $xrv64i, and labels kept for relaxation. */
static bool is_assembler_mark(const char *name)
{
	return !*name || *name == '$' || text_starts_with(name, ".L") ||
	       text_starts_with(name, "L0\1");
}

/* A label is a function in code, and a variable anywhere else. */
static bool is_wanted(const struct symbol_list *list, uint8_t type, const struct elf_section *home)
{
	if (type == STT_NOTYPE)
		return !(home->flags & SHF_EXECINSTR) == (list->kind == SYMBOLS_OF_DATA);
	return list->kind == SYMBOLS_OF_DATA ? type == STT_OBJECT
					     : type == STT_FUNC || type == STT_GNU_IFUNC;
}

static void add_symbol(struct symbol_list *list, const struct elf_symbols *symbols, size_t index,
		       const struct descriptors *opd)
{
	const struct elf_image *image = symbols->image;
	struct elf_symbol symbol = elf_symbol_at(symbols, index);
	bool is_function = symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC;
	const char *name = elf_symbol_name(symbols, &symbol);
	uint64_t address;
	size_t section;

	if (is_assembler_mark(name) || !place_symbol(image, &symbol, &address))
		return;

	const struct elf_section *home = &image->sections[symbol.section];
	if (home == opd->section ? !follow_descriptor(opd, symbols, &address)
				 : address - home->address >= home->size)
		return;
	if (is_function && arch_find(image->machine)->has_mode_bit)
		address &= ~UINT64_C(1);
	if (opd->section && name[0] == '.' && name[1])
		name++;
	if (range_map_find(&list->sections, address, &section) &&
	    is_wanted(list, symbol.type, &list->image->sections[section]))
		array_push(&list->symbols, (struct function_symbol){ .address = address,
								     .size = symbol.size,
								     .name = name,
								     .section = (uint32_t)section,
								     .binding = symbol.binding });
}

static bool read_symbols(struct symbol_list *list, const struct elf_image *image, struct error *err)
{
	SCOPED(descriptors_fini) struct descriptors opd = { 0 };
	struct elf_symbols symbols;

	if (!elf_symbols_find(image, SHT_SYMTAB, &symbols, err) ||
	    (!symbols.count && !elf_symbols_find(image, SHT_DYNSYM, &symbols, err)) ||
	    !descriptors_init(&opd, image, err))
		return false;
	for (size_t i = 1; i < MIN(symbols.count, UINT32_MAX); i++)
		add_symbol(list, &symbols, i, &opd);
	return array_check(&list->symbols, err);
}

/* Fails only for a cause that may pass; else the other symbols are still worth having. */
static bool read_mini_debuginfo(struct symbol_list *list, const struct debug_file *file,
				struct error *err)
{
	SCOPED(elf_image_fini) struct elf_image mini = { 0 };

	if (!mini_debuginfo_section(&file->image) || elf_find_section(&file->image, ".symtab") ||
	    (mini_debuginfo_open(&file->image, &file->workspace->limits, &list->mini_debuginfo,
				 &mini, err) &&
	     read_symbols(list, &mini, err)))
		return true;
	if (error_is_transient(err))
		return false;
	list->problem = *err;
	error_prefix(&list->problem, "the symbols in .gnu_debugdata of %s are left out",
		     file->identity.name);
	return true;
}

static int preference(const struct function_symbol *function)
{
	return function->binding == STB_LOCAL ? 0 : function->binding == STB_WEAK ? 1 : 2;
}

/* Of aliases, the one to show comes last: `read` rather than `__libc_read`. */
static int compare_functions(const void *left, const void *right)
{
	const struct function_symbol *a = left, *b = right;

	return COMPARE(a->address, b->address)
		       ?: preference(a) - preference(b)
		       ?: COMPARE(strspn(b->name, "_"), strspn(a->name, "_"))
		       ?: strcmp(b->name, a->name);
}

static void measure_spans(struct symbol_list *list)
{
	struct function_symbol *all = list->symbols.items;
	size_t count = list->symbols.count;

	for (size_t i = 0, next = 0; i < count; i++) {
		struct function_symbol *function = &all[i];
		const struct elf_section *section = &list->image->sections[function->section];

		while (next < count && all[next].address == function->address)
			next++;
		function->ends_section = next == count || all[next].section != function->section;
		function->span = (function->ends_section ? section->address + section->size
							 : all[next].address) -
				 function->address;
	}
}

bool map_sections(const struct elf_image *image, struct range_map *sections, struct error *err)
{
	for (uint32_t i = 1; i < image->section_count; i++) {
		const struct elf_section *section = &image->sections[i];

		if (section_is_mapped(section))
			range_map_add(sections, section->address, section->address + section->size,
				      i);
	}
	return range_map_seal(sections, err);
}

bool symbol_list_init(struct symbol_list *list, enum symbol_kind kind,
		      const struct debug_file *file, const struct debug_file *executable,
		      struct error *err)
{
	*list = (struct symbol_list){ .kind = kind,
				      .image = &file->image,
				      .mini_debuginfo = spool_in(&file->workspace->scratch) };
	if (!map_sections(&file->image, &list->sections, err) ||
	    !read_symbols(list, &file->image, err) ||
	    (executable && !read_symbols(list, &executable->image, err)) ||
	    !read_mini_debuginfo(list, executable ?: file, err))
		return fail_within(err, "the symbols of %s", file->identity.name);
	array_sort(&list->symbols, compare_functions);
	measure_spans(list);
	return true;
}

void symbol_list_fini(struct symbol_list *list)
{
	array_fini(&list->symbols);
	range_map_fini(&list->sections);
	spool_fini(&list->mini_debuginfo);
}

bool symbols_need_executable(const struct debug_file *file, size_t function_count)
{
	const struct elf_section *opd = find_descriptors(&file->image);

	return !file->identity.code_grade && (!function_count || (opd && !opd->data));
}
