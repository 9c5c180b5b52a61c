#include "inspector/search/name_index.h"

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
