#include "inspector/search/name_builder.h"

#include "base/text.h"

/* Dozens of times what a distribution's kernel needs. They also keep counts within 32 bits. */
enum {
	ENTRIES_MAX = 16 << 20,
	TEXT_MAX = 256 << 20,
};

void name_builder_fini(struct name_builder *builder)
{
	array_fini(&builder->files);
	array_fini(&builder->types);
	array_fini(&builder->entries);
	array_fini(&builder->offsets);
	buffer_fini(&builder->text);
	key_map_fini(&builder->spelling_numbers);
	key_map_fini(&builder->type_keys);
}

static bool check_buffers(const struct name_builder *builder, struct error *err)
{
	return array_check(&builder->files, err) && array_check(&builder->types, err) &&
	       array_check(&builder->entries, err) && array_check(&builder->offsets, err) &&
	       buffer_check(&builder->text, err);
}

static bool number_spelling(struct name_builder *builder, const char *name, uint32_t *number,
			    struct error *err)
{
	uint64_t key = hash_text(0, name);
	const uint64_t *known = key_map_find(&builder->spelling_numbers, key);
	uint32_t offset = (uint32_t)builder->text.size;

	*number = known ? (uint32_t)*known : (uint32_t)builder->offsets.count;
	if (known)
		return true;
	array_push(&builder->offsets, offset);
	buffer_append(&builder->text, name, strlen(name) + 1);
	return key_map_put(&builder->spelling_numbers, key, *number, err);
}

static bool add_entry(struct name_builder *builder, struct name_entry entry, const char *name,
		      struct error *err)
{
	if (!*name || !name_is_searchable(name))
		return true;
	/* Most are from headers. As with a type, the first file that has one stands for all. */
	if (entry.kind == NAME_INLINE_FUNCTION && builder->shares_types) {
		uint64_t key = hash_text(entry.type, name);

		if (key_map_find(&builder->type_keys, key))
			return true;
		if (!key_map_put(&builder->type_keys, key, 0, err))
			return false;
	}
	if (!number_spelling(builder, name, &entry.spelling, err))
		return false;
	array_push(&builder->entries, entry);
	return true;
}

static bool add_type(struct name_builder *builder, struct indexed_type type, const char *name,
		     struct error *err)
{
	if (!number_spelling(builder, name_is_searchable(name) ? name : "", &type.spelling, err))
		return false;
	array_push(&builder->types, type);
	return !builder->shares_types || key_map_put(&builder->type_keys, type.key, 0, err);
}

static bool check_records(const struct name_builder *builder, struct cursor c, struct error *err)
{
	size_t entries = builder->entries.count + builder->types.count;
	struct name_record record;

	while (name_record_read(&c, &record))
		entries++;
	if (c.failed)
		return cursor_error(&c, err, "malformed record");
	return (entries <= ENTRIES_MAX && range_fits(builder->text.size, c.bytes.size, TEXT_MAX)) ||
	       fail(err, ERR_LIMIT, "the search index is full");
}

bool name_builder_add(struct name_builder *builder, const struct indexed_file *file,
		      struct bytes records, struct error *err)
{
	struct cursor c = cursor_over("names", records, false);
	struct name_entry entry = { .file = (uint32_t)builder->files.count };
	struct name_record record;
	bool in_new_type = false;

	if (builder->is_spoiled)
		return fail_no_memory(err);
	if (!check_records(builder, c, err))
		return false;
	builder->is_spoiled = true;
	array_push(&builder->files, *file);
	while (name_record_read(&c, &record)) {
		bool has_type = name_is_type(record.kind) || name_is_part(record.kind);

		if (record.kind == NAME_GAP) {
			if (!builder->files.failed)
				builder->files.items[entry.file].incomplete = true;
			continue;
		}
		if (name_is_type(record.kind)) {
			struct indexed_type type = { record.key, record.size, .file = entry.file,
						     .kind = record.kind };

			TEXT_SET(type.id.text, record.id);
			in_new_type = !key_map_find(&builder->type_keys, record.key);
			if (in_new_type && !add_type(builder, type, record.name, err))
				return false;
		}
		entry.kind = record.kind;
		entry.is_bit_field = record.is_bit_field;
		entry.bit_offset = record.bit_offset;
		entry.type = has_type ? (uint32_t)builder->types.count - 1 : record.line;
		if ((in_new_type || !has_type) && !add_entry(builder, entry, record.name, err))
			return false;
	}
	builder->is_spoiled = !check_buffers(builder, err);
	return !builder->is_spoiled;
}

bool name_builder_copy(struct name_builder *builder, const struct name_index *index,
		       const bool *wanted, struct error *err)
{
	const struct name_index_header *counts = &index->counts;
	AUTO_FREE uint32_t *files = calloc((size_t)counts->file_count + 1, sizeof *files);
	AUTO_FREE uint32_t *types = calloc((size_t)counts->type_count + 1, sizeof *types);

	if (!files || !types)
		return fail_no_memory(err);
	for (uint32_t i = 0; i < counts->file_count; i++) {
		files[i] = (uint32_t)builder->files.count;
		if (wanted[i])
			array_push(&builder->files, index->files[i]);
	}
	for (uint32_t i = 0; i < counts->type_count; i++) {
		struct indexed_type type = index->types[i];

		if (!wanted[type.file])
			continue;
		types[i] = (uint32_t)builder->types.count;
		type.file = files[type.file];
		if (!add_type(builder, type, name_index_spelling(index, type.spelling), err))
			return false;
	}
	for (uint32_t i = 0; i < counts->entry_count; i++) {
		struct name_entry entry = index->entries[i];

		if (!wanted[entry.file])
			continue;
		entry.file = files[entry.file];
		if (name_is_type(entry.kind) || name_is_part(entry.kind))
			entry.type = types[entry.type];
		if (!add_entry(builder, entry, name_index_spelling(index, entry.spelling), err))
			return false;
	}
	return check_buffers(builder, err);
}

struct sorted_spelling {
	const char *text;
	uint32_t number; /* in the builder */
};

static int compare_spellings(const void *left, const void *right)
{
	const struct sorted_spelling *a = left, *b = right;

	return strcasecmp(a->text, b->text) ?: strcmp(a->text, b->text);
}

static int compare_entries(const void *left, const void *right)
{
	const struct name_entry *a = left, *b = right;

	return COMPARE(a->spelling, b->spelling) ?:
	       COMPARE(a->kind, b->kind) ?:
	       COMPARE(a->file, b->file) ?: COMPARE(a->type, b->type);
}

static void write_types(const struct name_builder *builder, const uint32_t *places,
			struct buffer *out)
{
	ARRAY_FOREACH(each, &builder->types) {
		struct indexed_type type = *each;

		type.spelling = places[type.spelling];
		buffer_append(out, &type, sizeof type);
	}
}

/*
 * A struct may have two members of one name, within different anonymous ones. One entry does, which
 * has an offset only if they agree on it.
 */
static uint32_t sort_entries(const struct name_builder *builder, const uint32_t *places,
			     struct name_entry *sorted)
{
	uint32_t count = (uint32_t)builder->entries.count, kept = 0;

	for (uint32_t i = 0; i < count; i++) {
		sorted[i] = builder->entries.items[i];
		sorted[i].spelling = places[sorted[i].spelling];
	}
	qsort(sorted, count, sizeof *sorted, compare_entries);
	for (uint32_t i = 0; i < count; i++) {
		struct name_entry *last = kept ? &sorted[kept - 1] : NULL;

		if (!last || compare_entries(last, &sorted[i]) != 0)
			sorted[kept++] = sorted[i];
		else if (memcmp(last, &sorted[i], sizeof *last) != 0)
			last->bit_offset = NAME_OFFSET_UNKNOWN;
	}
	return kept;
}

static void write_spellings(const struct name_index_header *counts,
			    const struct sorted_spelling *sorted, const struct name_entry *entries,
			    struct buffer *out)
{
	struct spelling next = { 0 };

	buffer_append(out, &next, sizeof next);
	for (uint32_t i = 0; i < counts->spelling_count; i++) {
		next.offset += (uint32_t)strlen(sorted[i].text) + 1;
		while (next.first_entry < counts->entry_count &&
		       entries[next.first_entry].spelling == i)
			next.first_entry++;
		buffer_append(out, &next, sizeof next);
	}
	for (uint32_t i = 0; i < counts->spelling_count; i++)
		buffer_append(out, sorted[i].text, strlen(sorted[i].text) + 1);

	char *folded = buffer_extend(out, (size_t)counts->text_size + 1);
	if (!folded)
		return;

	const char *text = folded - counts->text_size;
	for (uint32_t i = 0; i < counts->text_size; i++)
		folded[i] = (char)(text[i] ? name_fold(text[i]) : '\n');
	folded[counts->text_size] = 0;
}

bool name_builder_write(const struct name_builder *builder, struct buffer *out, struct error *err)
{
	struct name_index_header counts = {
		.format = NAME_INDEX_FORMAT,
		.file_count = (uint32_t)builder->files.count,
		.type_count = (uint32_t)builder->types.count,
		.entry_count = (uint32_t)builder->entries.count,
		.spelling_count = (uint32_t)builder->offsets.count,
		.text_size = (uint32_t)builder->text.size,
	};
	AUTO_FREE struct sorted_spelling *sorted =
		calloc(counts.spelling_count + 1, sizeof *sorted);
	AUTO_FREE uint32_t *places = calloc(counts.spelling_count + 1, sizeof *places);
	AUTO_FREE struct name_entry *entries = calloc(counts.entry_count + 1, sizeof *entries);

	if (!sorted || !places || !entries || builder->is_spoiled)
		return fail_no_memory(err);
	for (uint32_t i = 0; i < counts.spelling_count; i++)
		sorted[i] = (struct sorted_spelling){
			buffer_text(&builder->text) + builder->offsets.items[i], i
		};
	qsort(sorted, counts.spelling_count, sizeof *sorted, compare_spellings);
	for (uint32_t i = 0; i < counts.spelling_count; i++)
		places[sorted[i].number] = i;
	counts.entry_count = sort_entries(builder, places, entries);

	buffer_append(out, &counts, sizeof counts);
	buffer_append(out, builder->files.items, array_bytes(&builder->files).size);
	write_types(builder, places, out);
	buffer_append(out, entries, counts.entry_count * sizeof *entries);
	write_spellings(&counts, sorted, entries, out);
	return buffer_check(out, err);
}
