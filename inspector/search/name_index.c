#include "inspector/search/name_index.h"

#include <sys/param.h>

#include "base/text.h"

static bool is_terminated(const char *text, size_t capacity)
{
	return memchr(text, 0, capacity) != NULL;
}

static bool files_are_sound(const struct name_index *index)
{
	for (uint32_t i = 0; i < index->counts.file_count; i++) {
		const struct indexed_file *file = &index->files[i];

		if (!file->build_id.size || file->build_id.size > BUILD_ID_MAX ||
		    !is_terminated(file->name, sizeof file->name) ||
		    !is_terminated(file->arch.text, sizeof file->arch.text))
			return false;
	}
	return true;
}

static bool references_are_sound(const struct name_index *index)
{
	const struct name_index_header *counts = &index->counts;

	for (uint32_t i = 0; i < counts->type_count; i++) {
		const struct indexed_type *type = &index->types[i];

		if (!type->key || type->spelling >= counts->spelling_count ||
		    type->file >= counts->file_count || !name_is_type(type->kind) ||
		    !is_terminated(type->id.text, sizeof type->id.text))
			return false;
	}
	for (uint32_t i = 0; i < counts->entry_count; i++) {
		const struct name_entry *entry = &index->entries[i];
		bool has_type = name_is_type(entry->kind) || name_is_part(entry->kind);

		if (entry->spelling >= counts->spelling_count ||
		    entry->file >= counts->file_count || !name_kind_text(entry->kind) ||
		    (has_type && entry->type >= counts->type_count))
			return false;
	}
	return true;
}

static bool spellings_are_sound(const struct name_index *index)
{
	const struct name_index_header *counts = &index->counts;
	const struct spelling *end = &index->spellings[counts->spelling_count];

	if (index->spellings->offset || end->offset != counts->text_size ||
	    end->first_entry != counts->entry_count || index->folded[counts->text_size])
		return false;
	for (const struct spelling *at = index->spellings; at < end; at++)
		if (at[1].offset <= at->offset || at[1].offset > counts->text_size ||
		    at[1].first_entry < at->first_entry || index->text[at[1].offset - 1])
			return false;
	return true;
}

static const void *take_array(struct cursor *c, uint64_t count, size_t size)
{
	return cursor_bytes(c, count * size);
}

bool name_index_init(struct name_index *index, struct bytes bytes, struct error *err)
{
	struct cursor c = cursor_over("a search index", bytes, false);
	const struct name_index_header *counts = take_array(&c, 1, sizeof *counts);
	struct name_index found = { 0 };

	if (!counts || counts->format != NAME_INDEX_FORMAT)
		return cursor_error(&c, err, "unknown format");
	found.counts = *counts;
	found.files = take_array(&c, counts->file_count, sizeof *found.files);
	found.types = take_array(&c, counts->type_count, sizeof *found.types);
	found.entries = take_array(&c, counts->entry_count, sizeof *found.entries);
	found.spellings =
		take_array(&c, (uint64_t)counts->spelling_count + 1, sizeof *found.spellings);
	found.text = take_array(&c, counts->text_size, 1);
	found.folded = take_array(&c, (uint64_t)counts->text_size + 1, 1);
	if (!found.folded || cursor_remaining(&c))
		return cursor_error(&c, err, "wrong size");
	if (!files_are_sound(&found) || !references_are_sound(&found) ||
	    !spellings_are_sound(&found))
		return fail(err, ERR_BAD_INPUT, "%s: it contradicts itself", c.name);
	*index = found;
	return true;
}

bool name_is_searchable(const char *name)
{
	for (; *name; name++)
		if ((uint8_t)*name < ' ')
			return false;
	return true;
}

struct pass {
	const struct name_index *index;
	struct name_search *search;
	const char *needle; /* folded */
	size_t length;
	size_t room;          /* what the better kinds of match have left */
	size_t wholes, parts; /* found with this kind of match */
};

static void take_spelling(struct pass *pass, uint32_t spelling, enum name_match match)
{
	const struct name_index *index = pass->index;
	const struct spelling *range = &index->spellings[spelling];

	for (uint32_t i = range->first_entry; i < range[1].first_entry; i++) {
		struct name_hit hit = { index, &index->entries[i], pass->search->source, match };
		size_t *count = name_is_part(hit.entry->kind) ? &pass->parts : &pass->wholes;

		if (pass->search->kinds & 1U << hit.entry->kind && *count < pass->room &&
		    name_search_covers(pass->search, &index->files[hit.entry->file])) {
			buffer_append(&pass->search->hits, &hit, sizeof hit);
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
	       (a->source > b->source) - (a->source < b->source) ?:
	       (a->entry > b->entry) - (a->entry < b->entry);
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
		find_within(&pass);
	}

	size_t count = BUFFER_COUNT(&search->hits, struct name_hit);
	if (count) {
		qsort(search->hits.data, count, sizeof(struct name_hit), compare_hits);
		buffer_truncate(&search->hits,
				MIN(count, search->wanted) * sizeof(struct name_hit));
	}
	return buffer_check(&search->hits, err);
}

void name_hit_to_json(const struct name_hit *hit, cJSON *item)
{
	static const char *const matches[] = { "exact", "exact", "prefix", "substring" };
	const struct name_index *index = hit->index;
	const struct name_entry *entry = hit->entry;
	const struct indexed_file *file = &index->files[entry->file];

	json_add_text(item, "kind", name_kind_text(entry->kind));
	json_add_text(item, "name", name_index_spelling(index, entry->spelling));
	json_add_text(item, "match", matches[hit->match]);
	json_add_build_id(item, "build_id", &file->build_id);
	json_add_text(item, "file", file->name);
	json_add_text(item, "arch", file->arch.text);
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
