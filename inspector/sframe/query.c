#include "inspector/sframe/query.h"

#include <sys/param.h>

#include "base/text.h"
#include "inspector/debug_pair.h"
#include "inspector/sframe/describe.h"

enum {
	LARGEST_SHOWN = 10,
	UNCOVERED_SHOWN = 100,
};

enum order {
	BY_INDEX,
	BY_ADDRESS,
	BY_NAME,
	BY_SIZE,
	BY_FRAME_SIZE,
};

/* A function's place in an order: by `key`, then by `name`, then as in the section. */
struct rank {
	uint64_t key;
	const char *name;
	const struct sframe_place *place;
};

static bool open_file(const struct query *query, struct named_sframe *file, struct error *err)
{
	struct symbol_table *symbols;
	struct debug_file *holder;
	struct debug_pair pair;

	if (!debug_pair_open_query(query, &pair, err) ||
	    !debug_pair_require(&pair, SFRAME_SECTION, &holder, err) ||
	    !sframe_of(holder, &file->sframe, err) ||
	    !symbol_table_of(debug_pair_best(&pair), query->catalog, &symbols, err))
		return false;
	file->holder = holder;
	file->symbols = symbols;
	return file->sframe->section.table_count ||
	       fail(err, ERR_NOT_FOUND, "the .sframe section of %s is empty",
		    holder->identity.name);
}

static struct rank rank_of(const struct named_sframe *file, const struct sframe_place *place,
			   enum order order)
{
	const char *name = order == BY_NAME ? sframe_name(file, place) : NULL;
	const uint64_t keys[] = {
		[BY_INDEX] = 0,
		[BY_ADDRESS] = place->section ? place->address : UINT64_MAX,
		[BY_NAME] = !name,
		[BY_SIZE] = UINT64_MAX - place->function->size,
		[BY_FRAME_SIZE] = UINT64_MAX - place->function->frame_size,
	};

	return (struct rank){ keys[order], name, place };
}

static int compare_ranks(const void *left, const void *right)
{
	const struct rank *a = left, *b = right;

	int by_name = a->key == b->key && a->name && b->name ? strcmp(a->name, b->name) : 0;

	return COMPARE(a->key, b->key) ?: by_name ?: COMPARE(a->place, b->place);
}

/* One rank for each function. The caller frees them. */
static bool rank_functions(const struct named_sframe *file, enum order order, struct rank **out,
			   struct error *err)
{
	size_t count = file->sframe->count;

	*out = calloc(count + 1, sizeof **out);
	if (!*out)
		return fail_no_memory(err);
	for (size_t i = 0; i < count; i++)
		(*out)[i] = rank_of(file, &file->sframe->places[i], order);
	if (order != BY_INDEX)
		qsort(*out, count, sizeof **out, compare_ranks);
	return true;
}

static bool parse_order(const char *text, enum order *order, struct error *err)
{
	static const char *const names[] = { "index", "address", "name", "size", "frame_size" };

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (!text || text_equal(text, names[i])) {
			*order = (enum order)i;
			return true;
		}
	return fail(err, ERR_BAD_REQUEST,
		    "sort: '%.100s' is not index, address, name, size or frame_size", text);
}

bool query_sframe_functions(struct query *query, struct error *err)
{
	const char *wanted = query_parameter(query, "q");
	bool one = query_parameter(query, "index"), with_rows = false;
	AUTO_FREE struct rank *ranks = NULL;
	struct named_sframe file;
	uint64_t index = 0;
	enum order order;
	struct page page;

	if (!query_flag(query, "rows", &with_rows, err) ||
	    !query_number(query, "index", &index, err) ||
	    !parse_order(query_parameter(query, "sort"), &order, err) ||
	    !open_file(query, &file, err) || !rank_functions(&file, order, &ranks, err) ||
	    !query_page(query, &page, err))
		return false;
	for (uint64_t i = page.first; i < file.sframe->count && !page.full; i++) {
		const struct sframe_place *place = ranks[i].place;
		cJSON *item;

		if ((one && (uint64_t)(place - file.sframe->places) != index) ||
		    (wanted && !strcasestr(sframe_name(&file, place) ?: "", wanted)))
			continue;
		if ((item = page_add(&page, i)))
			sframe_describe_function(&file, place, with_rows, item);
	}
	return true;
}

/* Of aliases only one counts, and a bare label is no function. */
static bool is_uncovered(const struct named_sframe *file, const struct function_symbol *symbol)
{
	return symbol->size && !sframe_find(file->sframe, symbol->address) &&
	       symbol_table_find(file->symbols, symbol->address) == symbol;
}

bool query_sframe_uncovered(struct query *query, struct error *err)
{
	struct named_sframe file;
	struct page page;
	size_t count;
	cJSON *item;

	if (!open_file(query, &file, err) || !query_page(query, &page, err))
		return false;

	const struct function_symbol *symbols = symbol_table_all(file.symbols, &count);
	for (uint64_t i = page.first; i < count && !page.full; i++)
		if (is_uncovered(&file, &symbols[i]) && (item = page_add(&page, i)))
			sframe_describe_gap(&file, &symbols[i], item);
	return true;
}

/* Functions may overlap, and run past the end of their section. */
static uint64_t count_covered_bytes(const struct sframe *sframe)
{
	uint64_t total = 0, counted_to = 0;

	for (size_t i = 0; i < sframe->placed_count; i++) {
		const struct sframe_place *place = &sframe->places[sframe->by_address[i]];
		uint64_t room = place->section->size - (place->address - place->section->address);
		uint64_t end = place->address + MIN(place->function->size, room);

		if (end > counted_to && sframe_section_is_code(place->section)) {
			total += end - MAX(place->address, counted_to);
			counted_to = end;
		}
	}
	return total;
}

static void add_coverage(const struct named_sframe *file, cJSON *coverage)
{
	const struct elf_image *image = &file->holder->image;
	uint64_t code = 0, covered = count_covered_bytes(file->sframe), uncovered = 0;
	size_t count;

	for (uint32_t i = 1; i < image->section_count; i++)
		if (sframe_section_is_code(&image->sections[i]))
			code += image->sections[i].size;
	json_add_uint(coverage, "code_bytes", code);
	json_add_uint(coverage, "covered_bytes", covered);
	cJSON_AddNumberToObject(coverage, "share", code ? (double)covered / (double)code : 0);

	const struct function_symbol *symbols = symbol_table_all(file->symbols, &count);
	cJSON *list = cJSON_AddArrayToObject(coverage, "uncovered");
	for (size_t i = 0; i < count; i++)
		if (is_uncovered(file, &symbols[i]) && uncovered++ < UNCOVERED_SHOWN)
			sframe_describe_gap(file, &symbols[i], json_append_object(list));
	json_add_uint(coverage, "uncovered_count", uncovered);
}

/* Turns the parameters `address` and `section` into an address of the file. */
static bool parse_address(const struct query *query, const struct debug_file *holder,
			  uint64_t *address, struct error *err)
{
	const char *text = query_parameter(query, "address");
	const char *name = query_parameter(query, "section");

	if (!text)
		return fail(err, ERR_BAD_REQUEST, "section: it needs an address to go with it");
	if (!text_parse_address(text, address))
		return fail(err, ERR_BAD_REQUEST, "address: '%.100s' is not hexadecimal", text);
	if (!name) {
		*address += holder->image.type == ET_REL ? DEBUG_FILE_BASE : 0;
		return true;
	}

	const struct elf_section *section = elf_find_section(&holder->image, name);
	if (!section || !(section->flags & SHF_ALLOC))
		return fail(err, ERR_BAD_REQUEST, "section: %s loads no section '%.100s'",
			    holder->identity.name, name);
	if (*address >= section->size)
		return fail(err, ERR_BAD_REQUEST, "address: %s is past the end of %s", text, name);
	*address += section->address;
	return true;
}

static void add_row_at(const struct named_sframe *file, uint64_t address, cJSON *answer)
{
	const struct sframe_place *place = sframe_find(file->sframe, address);
	struct sframe_row row;

	if (!place) {
		cJSON_AddNullToObject(answer, "at");
		return;
	}

	cJSON *at = cJSON_AddObjectToObject(answer, "at");
	sframe_describe_function(file, place, false, cJSON_AddObjectToObject(at, "function"));
	if (sframe_find_row(file->sframe, place, address, &row))
		sframe_describe_row(place->function->header.abi, &row,
				    cJSON_AddObjectToObject(at, "row"));
	else
		cJSON_AddNullToObject(at, "row");
}

static void add_header(const struct sframe *sframe, cJSON *answer)
{
	static const char *const flag_names[] = { "sorted", "frame_pointer", "pcrel" };
	const struct sframe_section *section = &sframe->section;

	json_add_uint(answer, "version", section->first.version);
	json_add_text(answer, "abi", section->first.abi->name);

	cJSON *flags = cJSON_AddArrayToObject(answer, "flags");
	for (size_t bit = 0; bit < COUNT_OF(flag_names); bit++)
		if (section->first.flags >> bit & 1)
			json_append_text(flags, flag_names[bit]);
	json_add_uint(answer, "size", section->bytes.size);
	json_add_uint(answer, "table_count", section->table_count);
	json_add_uint(answer, "function_count", sframe->count);
	json_add_uint(answer, "row_count", section->row_count);
}

bool query_sframe(struct query *query, struct error *err)
{
	bool at = query_parameter(query, "address") || query_parameter(query, "section");
	AUTO_FREE struct rank *ranks = NULL;
	struct named_sframe file;
	uint64_t address = 0;

	if (!open_file(query, &file, err) ||
	    (at && !parse_address(query, file.holder, &address, err)) ||
	    !rank_functions(&file, BY_FRAME_SIZE, &ranks, err))
		return false;
	add_header(file.sframe, query->answer);
	add_coverage(&file, cJSON_AddObjectToObject(query->answer, "coverage"));

	cJSON *largest = cJSON_AddArrayToObject(query->answer, "largest_frames");
	for (size_t i = 0; i < MIN(file.sframe->count, LARGEST_SHOWN); i++)
		sframe_describe_function(&file, ranks[i].place, false, json_append_object(largest));
	if (at)
		add_row_at(&file, address, query->answer);
	return true;
}
