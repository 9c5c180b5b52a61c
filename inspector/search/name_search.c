#include "inspector/search/name_search.h"

#include <sys/param.h>

#include "base/text.h"

struct pass {
	const struct name_index *index;
	struct name_search *search;
	const char *needle; /* folded */
	size_t length;
	size_t room;          /* what the better kinds of match have left */
	size_t wholes, parts; /* found with this kind of match */
};

/* A file's functions of one name are one hit. Those with code are before the inline ones. */
static bool repeats_function(const struct name_entry *first, const struct name_entry *entry)
{
	for (; entry->kind == NAME_INLINE_FUNCTION && first < entry; first++)
		if (first->file == entry->file &&
		    (first->kind == NAME_FUNCTION || first->kind == NAME_INLINE_FUNCTION))
			return true;
	return false;
}

static void take_spelling(struct pass *pass, uint32_t spelling, enum name_match match)
{
	const struct name_index *index = pass->index;
	const struct spelling *range = &index->spellings[spelling];

	for (uint32_t i = range->first_entry; i < range[1].first_entry; i++) {
		struct name_hit hit = { index, &index->entries[i], pass->search->source, match };
		size_t *count = name_is_part(hit.entry->kind) ? &pass->parts : &pass->wholes;

		if (pass->search->kinds & 1U << hit.entry->kind && *count < pass->room &&
		    name_search_covers(pass->search, &index->files[hit.entry->file]) &&
		    !repeats_function(&index->entries[range->first_entry], hit.entry)) {
			array_push(&pass->search->hits, hit);
			++*count;
		}
	}
}

/* Parts rank below wholes, so only wholes can end a kind of match early. */
static bool wants_more(const struct pass *pass)
{
	return pass->wholes < pass->room;
}

static void end_match(struct pass *pass)
{
	pass->room -= MIN(pass->room, pass->wholes + pass->parts);
	pass->wholes = pass->parts = 0;
}

static int compare_start(const struct pass *pass, uint32_t spelling)
{
	const struct name_index *index = pass->index;

	if (spelling >= index->counts.spelling_count)
		return 1;
	return strncmp(index->folded + index->spellings[spelling].offset, pass->needle,
		       pass->length);
}

static void find_at_start(struct pass *pass)
{
	const struct name_index *index = pass->index;
	const struct spelling *spellings = index->spellings;
	uint32_t first = 0, end = index->counts.spelling_count;

	while (first < end) {
		uint32_t middle = first + (end - first) / 2;

		if (compare_start(pass, middle) < 0)
			first = middle + 1;
		else
			end = middle;
	}
	while (compare_start(pass, end) == 0 &&
	       spellings[end + 1].offset - spellings[end].offset == pass->length + 1)
		end++;

	for (enum name_match match = MATCH_EXACT; match <= MATCH_BUT_FOR_CASE; match++) {
		for (uint32_t i = first; i < end; i++)
			if (text_equal(name_index_spelling(index, i), pass->search->text) ==
			    (match == MATCH_EXACT))
				take_spelling(pass, i, match);
		end_match(pass);
	}
	if (pass->search->is_exact)
		return;
	for (uint32_t i = end; wants_more(pass) && compare_start(pass, i) == 0; i++)
		take_spelling(pass, i, MATCH_PREFIX);
	end_match(pass);
}

static void find_within(struct pass *pass)
{
	const struct name_index *index = pass->index;
	const struct spelling *spellings = index->spellings;
	const char *found;

	for (uint32_t i = 0; wants_more(pass) &&
			     (found = strstr(index->folded + spellings[i].offset, pass->needle));
	     i++) {
		size_t offset = (size_t)(found - index->folded);

		while (spellings[i + 1].offset <= offset)
			i++;
		if (offset != spellings[i].offset)
			take_spelling(pass, i, MATCH_SUBSTRING);
	}
}

static int compare_hits(const void *left, const void *right)
{
	const struct name_hit *a = left, *b = right;
	const char *a_name = name_index_spelling(a->index, a->entry->spelling);
	const char *b_name = name_index_spelling(b->index, b->entry->spelling);

	return (int)a->match - (int)b->match ?:
	       name_is_part(a->entry->kind) - name_is_part(b->entry->kind) ?:
	       strcasecmp(a_name, b_name) ?:
	       strcmp(a_name, b_name) ?:
	       COMPARE(a->source, b->source) ?:
	       COMPARE(a->entry, b->entry);
}

bool name_index_search(const struct name_index *index, struct name_search *search,
		       struct error *err)
{
	AUTO_FREE char *needle = strdup(search->text);
	struct pass pass = { index, search, needle, strlen(search->text), .room = search->wanted };

	if (!needle)
		return fail_no_memory(err);
	for (char *c = needle; *c; c++)
		*c = name_fold(*c);
	if (index->counts.spelling_count && name_is_searchable(needle)) {
		find_at_start(&pass);
		if (!search->is_exact)
			find_within(&pass);
	}

	size_t count = search->hits.count;
	if (count) {
		array_sort(&search->hits, compare_hits);
		search->hits.count = MIN(count, search->wanted);
	}
	return array_check(&search->hits, err);
}

void name_hit_to_json(const struct name_hit *hit, cJSON *item)
{
	const struct name_index *index = hit->index;
	const struct name_entry *entry = hit->entry;
	const struct indexed_file *file = &index->files[entry->file];

	json_add_text(item, "kind", name_kind_text(entry->kind));
	json_add_text(item, "name", name_index_spelling(index, entry->spelling));
	json_add_text(item, "match", name_match_text(hit->match));
	json_add_build_id(item, "build_id", &file->build_id);
	json_add_text(item, "file", file->name);
	json_add_text(item, "arch", file->arch.text);
	if (entry->kind == NAME_INLINE_FUNCTION)
		cJSON_AddTrueToObject(item, "inlined");
	if (entry->kind == NAME_INNER_MEMBER)
		cJSON_AddTrueToObject(item, "nested");
	if (name_is_member(entry->kind) && entry->bit_offset != NAME_OFFSET_UNKNOWN)
		json_add_uint(item, entry->is_bit_field ? "bit_offset" : "offset",
			      entry->is_bit_field ? entry->bit_offset : entry->bit_offset / 8);
	if (!name_is_type(entry->kind) && !name_is_part(entry->kind))
		return;

	const struct indexed_type *type = &index->types[entry->type];
	if (name_is_part(entry->kind)) {
		item = cJSON_AddObjectToObject(item, "parent");
		json_add_text(item, "kind", name_kind_text(type->kind));
		json_add_text(item, "name", name_index_spelling(index, type->spelling));
	} else if (type->size != NAME_SIZE_UNKNOWN) {
		json_add_uint(item, "size", type->size);
	}
	json_add_text(item, "id", type->id.text);
}
