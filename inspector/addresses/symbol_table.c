#include "inspector/addresses/symbol_table.h"

#include <sys/param.h>

#include "base/key_map.h"
#include "base/range_map.h"
#include "base/text.h"
#include "elf/mini_debuginfo.h"
#include "elf/relocations.h"
#include "elf/symbols.h"

struct symbol_table {
	const struct elf_image *image;
	ARRAY(struct function_symbol) functions; /* by address */
	struct range_map by_address, sections;
	/* Chains of the functions of one stem, by their positions plus one. */
	struct key_map first_of_stem;
	uint32_t *links;
	struct spool mini_debuginfo; /* holds the names that came from it */
	struct error problem;
};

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

static void add_symbol(struct symbol_table *table, const struct elf_symbols *symbols, size_t index,
		       const struct descriptors *opd)
{
	const struct elf_image *image = symbols->image;
	struct elf_symbol symbol = elf_symbol_at(symbols, index);
	bool typed = symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC;
	const char *name = elf_symbol_name(symbols, &symbol);
	uint64_t address;
	size_t section;

	if ((!typed && symbol.type != STT_NOTYPE) || is_assembler_mark(name) ||
	    !place_symbol(image, &symbol, &address))
		return;

	const struct elf_section *home = &image->sections[symbol.section];
	if (home == opd->section ? !follow_descriptor(opd, symbols, &address)
				 : address - home->address >= home->size)
		return;
	if (typed && arch_find(image->machine)->has_mode_bit)
		address &= ~UINT64_C(1);
	if (opd->section && name[0] == '.' && name[1])
		name++;
	if (range_map_find(&table->sections, address, &section) &&
	    (typed || table->image->sections[section].flags & SHF_EXECINSTR))
		array_push(&table->functions,
			   (struct function_symbol){ .address = address,
						     .size = symbol.size,
						     .name = name,
						     .section = (uint32_t)section,
						     .binding = symbol.binding });
}

static bool read_symbols(struct symbol_table *table, const struct elf_image *image,
			 struct error *err)
{
	SCOPED(descriptors_fini) struct descriptors opd = { 0 };
	struct elf_symbols symbols;

	if (!elf_symbols_find(image, SHT_SYMTAB, &symbols, err) ||
	    (!symbols.count && !elf_symbols_find(image, SHT_DYNSYM, &symbols, err)) ||
	    !descriptors_init(&opd, image, err))
		return false;
	for (size_t i = 1; i < MIN(symbols.count, UINT32_MAX); i++)
		add_symbol(table, &symbols, i, &opd);
	return array_check(&table->functions, err);
}

/* Fails only for a cause that may pass; else the other symbols are still worth having. */
static bool read_mini_debuginfo(struct symbol_table *table, const struct debug_file *file,
				struct error *err)
{
	SCOPED(elf_image_fini) struct elf_image mini = { 0 };

	if (!mini_debuginfo_section(&file->image) || elf_find_section(&file->image, ".symtab") ||
	    (mini_debuginfo_open(&file->image, &file->workspace->limits, &table->mini_debuginfo,
				 &mini, err) &&
	     read_symbols(table, &mini, err)))
		return true;
	if (err->kind == ERR_NO_MEMORY || error_is_transient(err))
		return false;
	table->problem = *err;
	error_prefix(&table->problem, "the symbols in .gnu_debugdata of %s are left out",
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

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	if (preference(a) != preference(b))
		return preference(a) - preference(b);

	size_t a_marks = strspn(a->name, "_"), b_marks = strspn(b->name, "_");
	return a_marks != b_marks ? (a_marks > b_marks ? -1 : 1) : strcmp(b->name, a->name);
}

static bool index_addresses(struct symbol_table *table, struct error *err)
{
	struct function_symbol *all = table->functions.items;
	size_t count = table->functions.count;

	for (size_t i = 0, next = 0; i < count; i++) {
		struct function_symbol *function = &all[i];
		const struct elf_section *section = &table->image->sections[function->section];

		while (next < count && all[next].address == function->address)
			next++;
		function->ends_section = next == count || all[next].section != function->section;
		function->span = (function->ends_section ? section->address + section->size
							 : all[next].address) -
				 function->address;
		/* A label counts only where no function does. */
		range_map_add(&table->by_address, function->address,
			      function->address +
				      (function->size ? function->size : function->span),
			      function->size ? count + i : i);
	}
	return range_map_seal(&table->by_address, err);
}

/* Before LLVM 13, ThinLTO with CFI appended a dollar sign and an MD5 sum. */
static bool is_hash_suffix(const char *text)
{
	return *text == '$' && strspn(text + 1, "0123456789abcdef") == 32;
}

/* The stem is what comes before a compiler's suffix. */
static uint64_t stem_key(const char *name)
{
	size_t length = 0;

	while (length < 256 && name[length] && name[length] != '.' &&
	       !is_hash_suffix(name + length))
		length++;
	return hash_bytes(0, BYTES(name, length));
}

/* Such as ".1" or ".llvm.123". A part of a function, such as ".cold", keeps its suffix in a log. */
static bool is_lto_suffix(const char *text)
{
	return (*text == '.' && text[1] >= '0' && text[1] <= '9') || is_hash_suffix(text) ||
	       text_starts_with(text, ".llvm.") || text_starts_with(text, ".cfi") ||
	       text_starts_with(text, ".lto_priv.") || text_starts_with(text, ".specialized.") ||
	       text_starts_with(text, ".__uniq.");
}

static uint32_t first_of_stem(const struct symbol_table *table, uint64_t key)
{
	const uint64_t *first = key_map_find(&table->first_of_stem, key);

	return first ? (uint32_t)*first : 0;
}

static bool index_names(struct symbol_table *table, struct error *err)
{
	table->links = calloc(table->functions.count + 1, sizeof *table->links);
	if (!table->links)
		return fail_no_memory(err);
	for (size_t i = table->functions.count; i > 0; i--) {
		uint64_t key = stem_key(table->functions.items[i - 1].name);

		table->links[i] = first_of_stem(table, key);
		if (!key_map_put(&table->first_of_stem, key, i, err))
			return false;
	}
	return true;
}

static void table_free(void *attachment)
{
	struct symbol_table *table = attachment;

	array_fini(&table->functions);
	range_map_fini(&table->by_address);
	range_map_fini(&table->sections);
	key_map_fini(&table->first_of_stem);
	free(table->links);
	spool_fini(&table->mini_debuginfo);
	free(table);
}
DEFINE_AUTO_FREE(struct symbol_table, table_free)

/* `executable` may be NULL. */
static bool table_new(struct debug_file *file, struct debug_file *executable, void **out,
		      struct error *err)
{
	AUTO(table_free) struct symbol_table *table = calloc(1, sizeof *table);

	if (!table)
		return fail_no_memory(err);
	table->image = &file->image;
	table->mini_debuginfo = spool_in(&file->workspace->scratch);
	for (uint32_t i = 1; i < file->image.section_count; i++) {
		const struct elf_section *section = &file->image.sections[i];

		if (section_is_mapped(section))
			range_map_add(&table->sections, section->address,
				      section->address + section->size, i);
	}
	if (!range_map_seal(&table->sections, err) || !read_symbols(table, &file->image, err) ||
	    (executable && !read_symbols(table, &executable->image, err)) ||
	    !read_mini_debuginfo(table, executable ?: file, err))
		return fail_within(err, "the symbols of %s", file->identity.name);
	array_sort(&table->functions, compare_functions);
	if (!index_addresses(table, err) || !index_names(table, err))
		return false;
	*out = TAKE(table);
	return true;
}

static bool build_alone(struct debug_file *file, struct catalog *catalog, void **out,
			struct error *err)
{
	return table_new(file, NULL, out, err);
}

static bool build_with_executable(struct debug_file *file, struct catalog *catalog, void **out,
				  struct error *err)
{
	struct debug_file *executable;

	return catalog->open(catalog, &file->identity.build_id, ROLE_EXECUTABLE, &executable,
			     err) &&
	       (executable == file || debug_file_keep(file, executable, ROLE_EXECUTABLE, err)) &&
	       table_new(file, executable == file ? NULL : executable, out, err);
}

/* Two attachments, so that an executable which is missing now still counts once it arrives. */
bool symbol_table_of(struct debug_file *file, struct catalog *catalog, struct symbol_table **out,
		     struct error *err)
{
	static const struct attachment_type alone = { build_alone, table_free };
	static const struct attachment_type with_executable = { build_with_executable, table_free };
	const struct elf_section *opd = find_descriptors(&file->image);
	void *fuller;

	if (!debug_file_attachment(file, &alone, catalog, (void **)out, err))
		return false;
	if (file->identity.code_grade || ((*out)->functions.count && (!opd || opd->data)))
		return true;

	struct error cause;
	if (debug_file_attachment(file, &with_executable, catalog, &fuller, &cause))
		*out = fuller;
	else if (cause.kind == ERR_NO_MEMORY)
		return fail_no_memory(err);
	return true;
}

const char *symbol_table_problem(const struct symbol_table *table)
{
	return table->problem.kind == ERR_NONE ? NULL : table->problem.message;
}

const struct function_symbol *symbol_table_all(const struct symbol_table *table, size_t *count)
{
	*count = table->functions.count;
	return table->functions.items;
}

const struct function_symbol *symbol_table_find(const struct symbol_table *table, uint64_t address)
{
	size_t value;

	return range_map_find(&table->by_address, address, &value)
		       ? &table->functions.items[value % table->functions.count]
		       : NULL;
}

const struct function_symbol *symbol_table_named(const struct symbol_table *table, const char *name,
						 const struct function_symbol *last)
{
	uint32_t at = last ? table->links[last - table->functions.items + 1]
			   : first_of_stem(table, stem_key(name));
	size_t length = strlen(name);

	for (; at; at = table->links[at]) {
		const struct function_symbol *function = &table->functions.items[at - 1];

		if (text_starts_with(function->name, name) &&
		    (!function->name[length] || is_lto_suffix(function->name + length)) &&
		    (!last || last->address != function->address))
			return function;
	}
	return NULL;
}

const struct elf_section *symbol_table_section(const struct symbol_table *table, uint64_t address)
{
	size_t index;

	return range_map_find(&table->sections, address, &index) ? &table->image->sections[index]
								 : NULL;
}
