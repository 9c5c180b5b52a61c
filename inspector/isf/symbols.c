#include "inspector/isf/symbols.h"

#include "base/text.h"
#include "elf/symbols.h"

enum {
	NAME_MAX_LENGTH = 512 /* the kernel's KSYM_NAME_LEN */
};

enum rank {
	RANK_RENAMED,
	RANK_LOCAL,
	RANK_GLOBAL,
};

void isf_symbols_fini(struct isf_symbols *symbols)
{
	locator_fini(&symbols->locator);
	array_fini(&symbols->list);
	key_map_fini(&symbols->positions);
	key_map_fini(&symbols->definitions);
	key_map_fini(&symbols->externs);
}

static uint64_t hash_name(const struct isf_symbol *symbol)
{
	return hash_bytes(0, BYTES(symbol->name, symbol->length));
}

/* A function's static variable is NAME.NUMBER for gcc, and FUNCTION.NAME for clang. */
static uint64_t hash_definition(const struct isf_symbol *symbol)
{
	const char *name = symbol->name, *dot = memchr(name, '.', symbol->length);

	if (dot && !strchr(DIGITS, dot[1]) && !text_starts_with(dot, ".llvm.") &&
	    !text_starts_with(dot, ".lto_priv."))
		name = dot + 1;
	return hash_number(hash_bytes(0, BYTES(name, strcspn(name, "."))), symbol->address);
}

static bool add(struct isf_symbols *symbols, struct isf_symbol symbol, struct error *err)
{
	const uint64_t *known = key_map_find(&symbols->positions, hash_name(&symbol));

	if (!known)
		return key_map_put(&symbols->positions, hash_name(&symbol), symbols->list.count,
				   err) &&
		       array_add(&symbols->list, err, symbol);
	if (symbol.rank >= symbols->list.items[*known].rank)
		symbols->list.items[*known] = symbol;
	return true;
}

/* Link-time optimisation renames static symbols, which plugins ask for by their own names. */
static bool add_own_name(struct isf_symbols *symbols, struct isf_symbol symbol, struct error *err)
{
	const char *suffix = strstr(symbol.name, ".llvm.") ?: strstr(symbol.name, ".lto_priv.");

	if (!suffix || suffix == symbol.name)
		return true;
	symbol.length = (size_t)(suffix - symbol.name);
	symbol.rank = RANK_RENAMED;
	return add(symbols, symbol, err);
}

/* Not the assembler's own labels, nor those that mark where code and data begin. */
static bool is_wanted(const struct elf_symbol *symbol, const char *name)
{
	return *name && symbol->section != SHN_UNDEF && symbol->type != STT_FILE &&
	       symbol->type != STT_SECTION &&
	       (symbol->binding != STB_LOCAL || symbol->type != STT_NOTYPE ||
		(*name != '$' && !text_starts_with(name, ".L")));
}

bool isf_symbols_read(struct isf_symbols *symbols, const struct elf_image *image, struct error *err)
{
	struct elf_symbols table;

	if (!elf_symbols_find(image, SHT_SYMTAB, &table, err))
		return false;
	for (size_t i = 1; i < table.count; i++) {
		struct elf_symbol entry = elf_symbol_at(&table, i);
		const char *name = elf_symbol_name(&table, &entry);
		bool is_local = entry.binding == STB_LOCAL;
		struct isf_symbol symbol = {
			.name = name,
			.length = strnlen(name, NAME_MAX_LENGTH + 1),
			.address = entry.value,
			.size = entry.size,
			.rank = is_local ? RANK_LOCAL : RANK_GLOBAL,
			.is_function = entry.type == STT_FUNC,
			/* The linker makes what is hidden local. */
			.may_be_extern = !is_local || entry.type == STT_NOTYPE ||
					 ELF64_ST_VISIBILITY(entry.other) == STV_HIDDEN,
		};

		if (!is_wanted(&entry, name))
			continue;
		if (symbol.length > NAME_MAX_LENGTH)
			return fail(err, ERR_LIMIT, "the name of symbol %zu has over %d bytes", i,
				    NAME_MAX_LENGTH);
		if (!add(symbols, symbol, err) || !add_own_name(symbols, symbol, err))
			return false;
	}
	ARRAY_FOREACH(symbol, &symbols->list)
		if (!symbol->is_function &&
		    (!key_map_put(&symbols->definitions, hash_definition(symbol), 0, err) ||
		     (symbol->may_be_extern &&
		      !key_map_put(&symbols->externs, hash_name(symbol), 0, err))))
			return false;
	return symbols->list.count || fail(err, ERR_BAD_INPUT, "it has no symbol table");
}

/* What assembly or the linker script defines, such as jiffies, has only declarations. */
bool isf_symbols_offer(void *context, const struct walk_step *step, struct error *err)
{
	struct isf_symbols *symbols = context;
	struct definition_place place;
	bool is_placed;
	uint32_t node;

	if (step->tag != DW_TAG_variable)
		return true;
	if (!locator_find(&symbols->locator, step->die, &place, &is_placed, err))
		return false;

	const char *name =
		is_placed || die_flag(step->die, DW_AT_external) ? die_name(step->die) : NULL;
	if (!name)
		return true;

	uint64_t hash = hash_bytes(0, BYTES_OF_TEXT(name));
	uint64_t *wanted =
		is_placed ? key_map_find(&symbols->definitions, hash_number(hash, place.address))
			  : key_map_find(&symbols->externs, hash);
	if (!wanted || *wanted)
		return true;
	if (!type_graph_add_symbol(symbols->graph, step->die, name, &node, err))
		return false;
	*wanted = node;
	return true;
}

uint32_t isf_symbols_node(const struct isf_symbols *symbols, const struct isf_symbol *symbol)
{
	const uint64_t *node = key_map_find(&symbols->definitions, hash_definition(symbol));

	if (!node || !*node)
		node = key_map_find(&symbols->externs, hash_name(symbol));
	return node ? (uint32_t)*node : 0;
}
