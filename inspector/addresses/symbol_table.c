#include "inspector/addresses/symbol_table.h"

#include "base/key_map.h"
#include "base/text.h"
#include "inspector/addresses/index/address_index.h"
#include "inspector/packed/blocks.h"

enum {
	TAG_BITS = 6,
	SYMBOLS_PER_BUCKET = 2,
	SUFFIXES_MAX = 8,      /* a name is not cut short at any further ones */
	STEPS_PER_SYMBOL = 16, /* about what it costs to map the namesakes */
};

/* The packed form is a table of these by address, one of `starts`, the buckets, and the names. */
struct symbol_row {
	uint64_t section, offset, size, span, name, binding, ends_section;
	uint64_t tag;  /* more bits of its stem's hash, so that few other names are unpacked */
	uint64_t next; /* in its bucket: a row plus one, or 0 */
};

/* From here on an address is of that symbol, as far as the symbol reaches. */
struct start_row {
	uint64_t address, symbol;
};

#define SYMBOL_FIELD(table, row, field) PACKED_FIELD(&(table)->rows, row, struct symbol_row, field)

/*
 * Any number of symbols may share a stem or a bucket, and a batch may ask for any number of names.
 * So once the walks through buckets have cost as much as this map does, it takes their place.
 */
struct namesakes {
	uint64_t steps;
	bool is_mapped;
	struct key_map next; /* from a name and a row plus one, or 0, to the next such row */
};

struct symbol_table {
	struct debug_file *file;
	struct range_map sections;
	struct module_text module_text;
	struct packed_table rows, starts, buckets;
	/* Look-ups fill these three. A symbol that has no name is yet to be unpacked. */
	struct packed_blocks *names;
	struct function_symbol *symbols;
	struct namesakes *namesakes;
	struct buffer packed; /* unless it lies in an index */
	struct error problem;
};

/* Before LLVM 13, ThinLTO with CFI appended a dollar sign and an MD5 sum. */
static bool is_hash_suffix(const char *text)
{
	return *text == '$' && strspn(text + 1, "0123456789abcdef") == 32;
}

/* Such as ".1" or ".llvm.123". A part of a function, such as ".cold", keeps its suffix in a log. */
static bool is_lto_suffix(const char *text)
{
	return (*text == '.' && text[1] >= '0' && text[1] <= '9') || is_hash_suffix(text) ||
	       text_starts_with(text, ".llvm.") || text_starts_with(text, ".cfi") ||
	       text_starts_with(text, ".lto_priv.") || text_starts_with(text, ".specialized.") ||
	       text_starts_with(text, ".__uniq.");
}

static struct bytes stem_of(const char *name)
{
	size_t length = strcspn(name, ".$");

	while (name[length] == '$' && !is_hash_suffix(name + length))
		length += 1 + strcspn(name + length + 1, ".$");
	return BYTES(name, length);
}

static uint64_t reach_of(const struct function_symbol *symbol)
{
	return symbol->size ?: symbol->span;
}

static bool write_starts(const struct symbol_list *list, struct buffer *out, struct error *err)
{
	SCOPED(range_map_fini) struct range_map map = { 0 };
	AUTO_ARRAY ARRAY(struct start_row) starts = { 0 };
	size_t count = list->kind == SYMBOLS_OF_CODE ? list->symbols.count : 0;

	for (size_t i = 0; i < count; i++) {
		const struct function_symbol *symbol = &list->symbols.items[i];

		/* A label counts only where no function does. */
		range_map_add(&map, symbol->address, symbol->address + reach_of(symbol),
			      symbol->size ? count + i : i);
	}
	if (!range_map_seal(&map, err))
		return false;
	ARRAY_FOREACH(range, &map.ranges)
		if (range == map.ranges.items || range->value != range[-1].value)
			array_push(&starts, (struct start_row){ range->start,
								range->value < count
									? range->value
									: range->value - count });
	packed_table_write_array(&starts, out);
	return true;
}

bool symbol_table_write(const struct symbol_list *list, ZSTD_CCtx *zstd, struct buffer *out,
			struct error *err)
{
	size_t count = list->symbols.count, bucket_count = count / SYMBOLS_PER_BUCKET + 1;
	AUTO_FREE struct symbol_row *rows = calloc(count + 1, sizeof *rows);
	AUTO_FREE uint64_t *buckets = calloc(bucket_count, sizeof *buckets);
	AUTO_BUFFER struct buffer names = { 0 };

	if (!rows || !buckets)
		return fail_no_memory(err);
	for (size_t i = count; i-- > 0;) {
		const struct function_symbol *symbol = &list->symbols.items[i];
		uint64_t hash = hash_bytes(0, stem_of(symbol->name));
		uint64_t *bucket = &buckets[(hash >> TAG_BITS) % bucket_count];

		rows[i] = (struct symbol_row){
			.section = symbol->section,
			.offset = symbol->address - list->image->sections[symbol->section].address,
			.size = symbol->size,
			.span = symbol->span,
			.name = names.size,
			.binding = symbol->binding,
			.ends_section = symbol->ends_section,
			.tag = low_bits(hash, TAG_BITS),
			.next = *bucket,
		};
		*bucket = i + 1;
		buffer_append(&names, symbol->name, strlen(symbol->name) + 1);
	}
	packed_table_write(BYTES(rows, count * sizeof *rows), sizeof *rows, out);
	if (!write_starts(list, out, err))
		return false;
	packed_table_write(BYTES(buckets, bucket_count * sizeof *buckets), sizeof *buckets, out);
	packed_blocks_write(&names, zstd, out);
	return buffer_check(out, err);
}

static void table_fini(void *attachment)
{
	struct symbol_table *table = attachment;

	range_map_fini(&table->sections);
	module_text_fini(&table->module_text);
	if (table->namesakes)
		key_map_fini(&table->namesakes->next);
	free(table->namesakes);
	if (table->names)
		packed_blocks_fini(table->names);
	free(table->names);
	free(table->symbols);
	buffer_fini(&table->packed);
}

static bool table_open(struct symbol_table *table, struct debug_file *file, struct bytes packed,
		       ZSTD_DCtx *zstd, struct error *err)
{
	struct cursor c = cursor_over("the address index", packed, false);

	table->file = file;
	packed_table_open(&table->rows, &c, sizeof(struct symbol_row));
	packed_table_open(&table->starts, &c, sizeof(struct start_row));
	packed_table_open(&table->buckets, &c, sizeof(uint64_t));
	table->names = calloc(1, sizeof *table->names);
	table->symbols = calloc(table->rows.count + 1, sizeof *table->symbols);
	table->namesakes = calloc(1, sizeof *table->namesakes);
	if (!table->names || !table->symbols || !table->namesakes)
		return fail_no_memory(err);
	if (!packed_blocks_open(table->names, &c, zstd, err))
		return false;
	if (c.failed || !table->buckets.count || (table->rows.count && !file->image.section_count))
		return address_index_reject(file, err);
	return map_sections(&file->image, &table->sections, err) &&
	       module_text_init(&table->module_text, &file->image, err);
}

static bool pack_symbols(struct symbol_table *table, enum symbol_kind kind, struct debug_file *file,
			 struct debug_file *executable, struct error *err)
{
	SCOPED(symbol_list_fini) struct symbol_list list;

	if (!symbol_list_init(&list, kind, file, executable, err))
		return false;
	table->problem = list.problem;
	return symbol_table_write(&list, NULL, &table->packed, err);
}

/* `executable` may be NULL. */
static bool table_init(struct symbol_table *table, enum symbol_kind kind, struct debug_file *file,
		       struct debug_file *executable, struct error *err)
{
	struct address_index *index;

	if (!address_index_of(file, &index, err))
		return false;
	if (index)
		return table_open(
			table, file,
			index->parts[kind == SYMBOLS_OF_CODE ? PART_FUNCTIONS : PART_DATA],
			index->zstd, err);
	return pack_symbols(table, kind, file, executable, err) &&
	       table_open(table, file, buffer_bytes(&table->packed), NULL, err);
}

static bool init_alone(void *attachment, struct debug_file *file, struct catalog *catalog,
		       struct error *err)
{
	return table_init(attachment, SYMBOLS_OF_CODE, file, NULL, err);
}

static bool init_with_executable(void *attachment, struct debug_file *file, struct catalog *catalog,
				 struct error *err)
{
	struct debug_file *executable;

	return catalog->open(catalog, &file->identity.build_id, ROLE_EXECUTABLE, &executable,
			     err) &&
	       (executable == file || debug_file_keep(file, executable, ROLE_EXECUTABLE, err)) &&
	       table_init(attachment, SYMBOLS_OF_CODE, file, executable == file ? NULL : executable,
			  err);
}

static bool init_of_data(void *attachment, struct debug_file *file, struct catalog *catalog,
			 struct error *err)
{
	return table_init(attachment, SYMBOLS_OF_DATA, file, NULL, err);
}

/* Two attachments, so that an executable which is missing now still counts once it arrives. */
bool symbol_table_of(struct debug_file *file, struct catalog *catalog, struct symbol_table **out,
		     struct error *err)
{
	static const struct attachment_type alone = { sizeof **out, init_alone, table_fini };
	static const struct attachment_type with_executable = { sizeof **out, init_with_executable,
								table_fini };
	void *fuller;

	if (!debug_file_attachment(file, &alone, catalog, (void **)out, err))
		return false;
	if (debug_file_is_index(file) || !symbols_need_executable(file, (*out)->rows.count))
		return true;

	struct error cause;
	if (debug_file_attachment(file, &with_executable, catalog, &fuller, &cause))
		*out = fuller;
	else if (cause.kind == ERR_NO_MEMORY)
		return fail_no_memory(err);
	return true;
}

bool symbol_table_of_data(struct debug_file *file, struct symbol_table **out, struct error *err)
{
	static const struct attachment_type type = { sizeof **out, init_of_data, table_fini };

	return debug_file_attachment(file, &type, NULL, (void **)out, err);
}

const char *symbol_table_problem(const struct symbol_table *table)
{
	return table->problem.kind == ERR_NONE ? NULL : table->problem.message;
}

static const struct function_symbol *symbol_at(const struct symbol_table *table, uint64_t row)
{
	struct function_symbol *symbol = &table->symbols[row];

	if (symbol->name)
		return symbol;

	const struct elf_image *image = &table->file->image;
	uint64_t section = SYMBOL_FIELD(table, row, section);
	const char *name = packed_blocks_string(table->names, SYMBOL_FIELD(table, row, name));
	if (!name || !*name || section >= image->section_count) {
		struct error ignored;

		address_index_reject(table->file, &ignored);
		*symbol = (struct function_symbol){ .name = "?" };
		return symbol;
	}
	*symbol = (struct function_symbol){
		.address = image->sections[section].address + SYMBOL_FIELD(table, row, offset),
		.size = SYMBOL_FIELD(table, row, size),
		.span = SYMBOL_FIELD(table, row, span),
		.name = name,
		.section = (uint32_t)section,
		.binding = (uint8_t)SYMBOL_FIELD(table, row, binding),
		.ends_section = SYMBOL_FIELD(table, row, ends_section),
	};
	return symbol;
}

const struct function_symbol *symbol_table_all(const struct symbol_table *table, size_t *count)
{
	*count = table->rows.count;
	for (size_t i = 0; i < *count; i++)
		symbol_at(table, i);
	return table->symbols;
}

const struct function_symbol *symbol_table_find(const struct symbol_table *table, uint64_t address)
{
	uint32_t started = packed_table_count_up_to(&table->starts, address);
	uint64_t row = PACKED_FIELD(&table->starts, started - 1, struct start_row, symbol);

	if (!started || row >= table->rows.count)
		return NULL;

	const struct function_symbol *symbol = symbol_at(table, row);
	return address - symbol->address < reach_of(symbol) ? symbol : NULL;
}

const struct function_symbol *symbol_table_of_stem(const struct symbol_table *table,
						   const char *name,
						   const struct function_symbol *last)
{
	struct bytes stem = stem_of(name);
	uint64_t hash = hash_bytes(0, stem),
		 passed = last ? (uint64_t)(last - table->symbols) + 1 : 0;
	uint64_t at =
		last ? SYMBOL_FIELD(table, passed - 1, next)
		     : packed_cell(&table->buckets, (hash >> TAG_BITS) % table->buckets.count, 0);

	/* A chain only ever leads onwards, so it ends. */
	for (; at > passed && at <= table->rows.count; at = SYMBOL_FIELD(table, at - 1, next)) {
		passed = at;
		table->namesakes->steps++;
		if (SYMBOL_FIELD(table, at - 1, tag) != low_bits(hash, TAG_BITS))
			continue;

		const struct function_symbol *symbol = symbol_at(table, at - 1);
		if (stem_of(symbol->name).size == stem.size &&
		    !memcmp(symbol->name, name, stem.size))
			return symbol;
	}
	return NULL;
}

/* The lengths of the names that a symbol goes by: its own, and that up to each LTO suffix. */
static size_t list_lengths(const char *name, size_t lengths[SUFFIXES_MAX + 1])
{
	size_t count = 0, at = strcspn(name, ".$");

	for (; name[at] && count < SUFFIXES_MAX; at += 1 + strcspn(name + at + 1, ".$"))
		if (is_lto_suffix(name + at))
			lengths[count++] = at;
	lengths[count++] = at + strlen(name + at);
	return count;
}

static bool goes_by(const struct function_symbol *symbol, const char *name)
{
	size_t lengths[SUFFIXES_MAX + 1], length = strlen(name);

	if (text_starts_with(symbol->name, name))
		for (size_t i = list_lengths(symbol->name, lengths); i-- > 0;)
			if (lengths[i] == length)
				return true;
	return false;
}

static bool map_namesakes(const struct symbol_table *table, struct key_map *next, struct error *err)
{
	SCOPED(key_map_fini) struct key_map last_rows = { 0 };
	size_t lengths[SUFFIXES_MAX + 1];

	for (uint64_t row = 0; row < table->rows.count; row++) {
		const struct function_symbol *symbol = symbol_at(table, row);

		for (size_t i = list_lengths(symbol->name, lengths); i-- > 0;) {
			uint64_t name = hash_bytes(0, BYTES(symbol->name, lengths[i]));
			const uint64_t *last = key_map_find(&last_rows, name);

			if (last && table->symbols[*last - 1].address == symbol->address)
				continue;
			if (!key_map_put(next, hash_number(name, last ? *last : 0), row + 1, err) ||
			    !key_map_put(&last_rows, name, row + 1, err))
				return false;
		}
	}
	return true;
}

const struct function_symbol *symbol_table_named(const struct symbol_table *table, const char *name,
						 const struct function_symbol *last)
{
	const struct function_symbol *symbol = last;
	struct namesakes *namesakes = table->namesakes;
	struct error ignored;

	if (!namesakes->is_mapped && namesakes->steps / STEPS_PER_SYMBOL > table->rows.count) {
		namesakes->is_mapped = map_namesakes(table, &namesakes->next, &ignored);
		namesakes->steps = 0;
	}
	if (namesakes->is_mapped) {
		uint64_t passed = last ? (uint64_t)(last - table->symbols) + 1 : 0;
		const uint64_t *row =
			key_map_find(&namesakes->next, hash_number(hash_text(0, name), passed));

		symbol = row ? symbol_at(table, *row - 1) : NULL;
		return symbol && goes_by(symbol, name) ? symbol : NULL;
	}
	while ((symbol = symbol_table_of_stem(table, name, symbol)))
		if (goes_by(symbol, name) && (!last || last->address != symbol->address))
			break;
	return symbol;
}

const struct elf_section *symbol_table_section(const struct symbol_table *table, uint64_t address)
{
	size_t index;

	return range_map_find(&table->sections, address, &index)
		       ? &table->file->image.sections[index]
		       : NULL;
}

const struct module_text *symbol_table_module_text(const struct symbol_table *table)
{
	return &table->module_text;
}
