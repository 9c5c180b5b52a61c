#include "inspector/history/candidates.h"

#include "base/text.h"
#include "inspector/addresses/symbol_table.h"
#include "inspector/types/definitions.h"
#include "inspector/types/describe.h"

enum {
	SYMBOLS_MAX = 1024 /* of one function, beyond which none is listed */
};

struct stem_symbol {
	uint64_t address;
	const struct function_symbol *symbol;
};

struct finder {
	const struct history_request *request;
	struct catalog *catalog;
	struct type_index *index;
	struct symbol_table *symbols;
	struct candidate_array found;
	ARRAY(struct stem_symbol) entries; /* those with the name's stem, by address */
	struct key_map claims;             /* see claim_key() */
};

void candidates_fini(struct candidate_array *candidates)
{
	ARRAY_FOREACH(each, candidates)
		cJSON_Delete(each->summary);
	array_fini(candidates);
}

static void finder_fini(struct finder *finder)
{
	candidates_fini(&finder->found);
	array_fini(&finder->entries);
	key_map_fini(&finder->claims);
}

/* The file's name and its folder's. What comes before them changes from build to build. */
static const char *source_tail(const cJSON *summary)
{
	const char *path = json_get_text(summary, "file") ?: "", *name = text_base_name(path);
	const char *slash = name > path ? memrchr(path, '/', (size_t)(name - 1 - path)) : NULL;

	return slash ? slash + 1 : path;
}

bool candidate_sources_match(const cJSON *a, const cJSON *b)
{
	return text_equal(source_tail(a), source_tail(b));
}

static bool fields_match(const cJSON *a, const cJSON *b, const char *key)
{
	return cJSON_Compare(json_get(a, key), json_get(b, key), true);
}

static bool is_in_wanted_file(const struct history_request *request, const cJSON *summary)
{
	const char *path = json_get_text(summary, "file") ?: "", *wanted = request->file;

	return !wanted || text_equal(path, wanted) ||
	       (text_ends_with(path, wanted) && path[strlen(path) - strlen(wanted) - 1] == '/');
}

/*
 * Sets *out, which is good until the next call, or to NULL if it is not wanted. With `merges`, what
 * one line of source declares is one candidate, though each unit has its own copy.
 */
static bool add_candidate(struct finder *finder, Dwarf_Die die, bool merges, struct candidate **out,
			  struct error *err)
{
	const struct identity *file = &finder->index->file->identity;
	AUTO_JSON cJSON *summary = cJSON_CreateObject();

	*out = NULL;
	json_add_text(summary, "module", file->kind == KIND_KERNEL ? "vmlinux" : file->name);
	if (die_is_void(&die)) {
		cJSON_AddNullToObject(summary, "file");
		cJSON_AddNullToObject(summary, "line");
	} else {
		describe_source(&die, summary);
	}
	if (!is_in_wanted_file(finder->request, summary))
		return true;
	ARRAY_FOREACH(each, &finder->found)
		if (merges && fields_match(each->summary, summary, "line") &&
		    candidate_sources_match(each->summary, summary))
			*out = each;
	if (*out || finder->found.count == CANDIDATES_MAX)
		return true;
	if (!(*out = array_extend(&finder->found, 1)))
		return fail_no_memory(err);
	**out = (struct candidate){ finder->index, die, TAKE(summary) };
	return true;
}

static bool find_types(struct finder *finder, struct error *err)
{
	struct type_variants variants = { 0 };
	struct candidate *added;
	struct type_name *name;

	if (!type_index_find_alike(finder->index, finder->request->kind, finder->request->name,
				   &name, err) ||
	    (name && !type_index_variants(finder->index, name, false, &variants, err)))
		return false;
	ARRAY_FOREACH(each, &variants)
		if (!add_candidate(finder, each->die, false, &added, err))
			return false;
	return true;
}

/* The position of the first whose name is not before `name`. */
static bool find_first(const struct definition_list *list, const char *name, size_t *first,
		       struct error *err)
{
	*first = 0;
	for (size_t end = list->count; *first < end;) {
		size_t middle = *first + (end - *first) / 2;
		const char *there;

		if (!definition_list_name(list, middle, &there, err))
			return false;
		if (strcmp(there, name) < 0)
			*first = middle + 1;
		else
			end = middle;
	}
	return true;
}

/* A function's rarely used branches are no way into it. */
static bool is_entry(const struct function_symbol *symbol)
{
	return !strstr(symbol->name, ".cold");
}

static void add_symbol(struct candidate *function, const struct function_symbol *symbol)
{
	cJSON *list = json_get(function->summary, "symbols")
			      ?: cJSON_AddArrayToObject(function->summary, "symbols");
	int place = 0, count = 0;
	cJSON *each;

	cJSON_ArrayForEach(each, list) {
		if (++count == SYMBOLS_MAX || text_equal(each->valuestring, symbol->name))
			return;
		place += strcmp(each->valuestring, symbol->name) < 0;
	}
	if (list)
		cJSON_InsertItemInArray(list, place, cJSON_CreateString(symbol->name));
}

static bool list_entries(struct finder *finder, struct error *err)
{
	const struct function_symbol *symbol = NULL;

	while ((symbol = symbol_table_of_stem(finder->symbols, finder->request->name, symbol)))
		if (is_entry(symbol))
			array_push(&finder->entries,
				   (struct stem_symbol){ symbol->address, symbol });
	return array_check(&finder->entries, err);
}

/* Says that DWARF describes the code at `address`: as that function's, unless it is NULL. */
static uint64_t claim_key(const struct finder *finder, const struct candidate *function,
			  uint64_t address)
{
	return hash_number(hash_number(0, address),
			   function ? (uint64_t)(function - finder->found.items) + 1 : 0);
}

/* Gives the function the symbols of its code at `address`. Only aliases may have another stem. */
static bool claim_symbols(struct finder *finder, struct candidate *function, uint64_t address,
			  struct error *err)
{
	const struct stem_symbol *all = finder->entries.items;
	size_t end = count_up_to(address, all, finder->entries.count, sizeof *all), at = end;
	const struct function_symbol *symbol;

	if (!key_map_put(&finder->claims, claim_key(finder, NULL, address), 0, err))
		return false;
	if (!function || key_map_find(&finder->claims, claim_key(finder, function, address)))
		return true;
	function->has_code = true;
	while (at && all[at - 1].address == address)
		add_symbol(function, all[--at].symbol);
	if (at == end && (symbol = symbol_table_find(finder->symbols, address)) &&
	    symbol->address == address && is_entry(symbol))
		add_symbol(function, symbol);
	return key_map_put(&finder->claims, claim_key(finder, function, address), 0, err);
}

static bool find_definitions(struct finder *finder, enum definition_kind kind, struct error *err)
{
	struct definition_list list;
	size_t position;

	if (!definition_list_of(finder->index, finder->catalog, kind, &list, err) ||
	    !find_first(&list, finder->request->name, &position, err))
		return false;
	for (; position < list.count; position++) {
		struct definition definition;
		struct candidate *added;

		if (!definition_list_get(&list, position, &definition, err))
			return false;
		if (!text_equal(definition.name, finder->request->name))
			break;
		if (definition.code == CODE_ALIAS || definition.code == CODE_UNDESCRIBED)
			continue; /* see add_bare_symbols() */
		if (!add_candidate(finder,
				   definition_has_die(&definition) ? definition.die
								   : (Dwarf_Die){ 0 },
				   true, &added, err))
			return false;
		if (added)
			added->is_external = definition_is_external(&definition);
		if (kind == DEFINITION_FUNCTION &&
		    !claim_symbols(finder, added, definition.location.address, err))
			return false;
		if (kind == DEFINITION_INLINE_FUNCTION && added)
			added->is_inlined = true;
	}
	return true;
}

/*
 * Code that no DWARF describes is an alias, or was assembled without any. If only one function has
 * the name and the linkage, it is that one's.
 */
static bool add_bare_symbols(struct finder *finder, struct error *err)
{
	const char *name = finder->request->name;
	size_t described = finder->found.count;

	ARRAY_FOREACH(each, &finder->entries) {
		const struct function_symbol *symbol = each->symbol;
		struct candidate *owner = finder->found.items;
		bool is_local = symbol->binding == STB_LOCAL;

		if (key_map_find(&finder->claims, claim_key(finder, NULL, symbol->address)) ||
		    !text_starts_with(symbol->name, name))
			continue;
		if ((described != 1 || finder->request->file ||
		     (!is_local && !owner->is_external)) &&
		    !add_candidate(finder, (Dwarf_Die){ 0 }, true, &owner, err))
			return false;
		if (owner)
			add_symbol(owner, symbol);
	}
	return true;
}

/* In order of preference. */
enum attachment_way {
	ATTACH_GLOBAL_SYMBOL,
	ATTACH_SYMBOL,
	ATTACH_RENAMED,
	ATTACH_INLINED,
	ATTACH_NONE, /* its code has no symbol, as when it is weak and was overridden */
	ATTACH_COUNT,
};

static enum attachment_way way_of(struct candidate *function, const char *name)
{
	const cJSON *symbols = json_get(function->summary, "symbols"), *symbol;

	cJSON_ArrayForEach(symbol, symbols)
		if (text_equal(symbol->valuestring, name))
			return function->is_external ? ATTACH_GLOBAL_SYMBOL : ATTACH_SYMBOL;
	return symbols ? ATTACH_RENAMED : function->is_inlined ? ATTACH_INLINED : ATTACH_NONE;
}

/* Moves them to `candidates`. A file has one global of a name, so any other was overridden. */
static void rank_functions(struct finder *finder, struct candidate_array *candidates)
{
	static const char *const words[ATTACH_COUNT] = { "symbol", "symbol", "renamed", "inlined" };
	bool has_global = false;

	for (enum attachment_way way = 0; way < ATTACH_COUNT; way++)
		ARRAY_FOREACH(each, &finder->found) {
			if (!each->summary || way_of(each, finder->request->name) != way ||
			    (has_global && each->has_code && each->is_external))
				continue;
			has_global |= way == ATTACH_GLOBAL_SYMBOL;
			json_add_text(each->summary, "attach", words[way]);
			if (way != ATTACH_RENAMED)
				cJSON_DeleteItemFromObjectCaseSensitive(each->summary, "symbols");
			array_push(candidates, *each);
			if (!candidates->failed)
				each->summary = NULL;
		}
}

static bool find_functions(struct finder *finder, struct debug_file *symbols, struct error *err)
{
	return symbol_table_of(symbols, finder->catalog, &finder->symbols, err) &&
	       list_entries(finder, err) && find_definitions(finder, DEFINITION_FUNCTION, err) &&
	       find_definitions(finder, DEFINITION_INLINE_FUNCTION, err) &&
	       add_bare_symbols(finder, err);
}

/* A linker script or an assembler may define one, as they do jiffies. */
static bool find_variables(struct finder *finder, struct debug_file *symbols, struct error *err)
{
	const struct function_symbol *symbol;
	struct candidate *added;

	if (!find_definitions(finder, DEFINITION_VARIABLE, err))
		return false;
	if (finder->found.count)
		return true;
	if (!symbol_table_of_data(symbols, &finder->symbols, err))
		return false;
	if (!(symbol = symbol_table_named(finder->symbols, finder->request->name, NULL)))
		return true;
	if (!add_candidate(finder, (Dwarf_Die){ 0 }, false, &added, err))
		return false;
	if (added)
		describe_number(added->summary, "size", symbol->size ?: SIZE_UNKNOWN);
	return true;
}

bool candidates_find(const struct history_request *request, struct catalog *catalog,
		     struct debug_file *types, struct debug_file *symbols,
		     struct candidate_array *candidates, struct error *err)
{
	SCOPED(finder_fini) struct finder finder = { request, catalog };

	if (!type_index_of(types, catalog, &finder.index, err) ||
	    !type_index_check_whole(finder.index, err))
		return false;
	if (request->kind == NAME_FUNCTION) {
		if (!find_functions(&finder, symbols, err))
			return false;
		rank_functions(&finder, candidates);
	} else {
		if (request->kind == NAME_VARIABLE ? !find_variables(&finder, symbols, err)
						   : !find_types(&finder, err))
			return false;
		ARRAY_FOREACH(each, &finder.found)
			if (array_add(candidates, err, *each))
				each->summary = NULL;
	}
	while (candidates->count > CANDIDATES_MAX)
		cJSON_Delete(candidates->items[--candidates->count].summary);
	return array_check(candidates, err);
}

static int likeness(const cJSON *summary, const cJSON *last)
{
	return 2 * candidate_sources_match(summary, last) + fields_match(summary, last, "module");
}

struct candidate *candidates_choose(const struct candidate_array *candidates, const cJSON *last)
{
	struct candidate *best = candidates->items;

	ARRAY_FOREACH(each, candidates)
		if (last && likeness(each->summary, last) > likeness(best->summary, last))
			best = each;
	return best;
}
