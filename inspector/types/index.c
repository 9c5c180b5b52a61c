#include "inspector/types/index.h"

#include "inspector/dwarf/fingerprint.h"
#include "inspector/types/name_scan.h"
#include "inspector/types/stored_names.h"

enum {
	SMALL_FILE_BYTES = 4 << 20
};

bool type_index_name(struct type_index *index, size_t position, struct type_name **name,
		     struct error *err)
{
	*name = &index->names.items[position];
	return (*name)->text || stored_name_read(index, position, err);
}

bool type_index_find(struct type_index *index, enum type_kind kind, const char *text,
		     struct type_name **name, struct error *err)
{
	struct type_name wanted = { text, kind };

	for (size_t low = 0, high = index->names.count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (!type_index_name(index, middle, name, err))
			return false;

		int order = type_name_compare(&wanted, *name);
		if (!order)
			return true;
		if (order < 0)
			high = middle;
		else
			low = middle + 1;
	}
	*name = NULL;
	return true;
}

bool type_index_find_alike(struct type_index *index, enum type_kind kind, const char *text,
			   struct type_name **name, struct error *err)
{
	struct type_name *other;

	if (!type_index_find(index, kind, text, name, err))
		return false;
	if ((*name && (*name)->copy_count) || (kind != TYPE_STRUCT && kind != TYPE_CLASS))
		return true;
	if (!type_index_find(index, kind == TYPE_CLASS ? TYPE_STRUCT : TYPE_CLASS, text, &other,
			     err))
		return false;
	*name = other ?: *name;
	return true;
}

bool type_index_read_units(struct type_index *index, struct error *err)
{
	if (index->units.count || units_collect_compact(index->compact, &index->units, err))
		return true;
	array_fini(&index->units);
	return false;
}

bool type_index_check_whole(const struct type_index *index, struct error *err)
{
	const char *split = index->names.count ? NULL : skeletons_problem(&index->file->skeletons);

	return !split || fail(err, ERR_BAD_INPUT,
			      "%s has no usable DWARF: it was split off into .dwo files, and %s",
			      index->file->identity.name, split);
}

static void index_fini(void *attachment)
{
	struct type_index *index = attachment;

	/* Those of a stored index that nothing asked for are in pages that were never touched. */
	ARRAY_FOREACH(position, &index->sorted)
		for (size_t i = 0; i < COUNT_OF(index->names.items->variants); i++)
			type_variants_fini(&index->names.items[*position].variants[i]);
	for (size_t i = 0; !index->compact && i < index->names.count; i++)
		if (index->names.items[i].owns_text)
			free((char *)index->names.items[i].text);
	if (index->compact)
		compact_fini(index->compact);
	free(index->compact);
	array_fini(&index->sorted);
	array_fini(&index->names);
	array_fini(&index->units);
	array_fini(&index->copies);
	scopes_fini(&index->scopes);
	key_map_fini(&index->alignments);
}

static bool index_init(void *attachment, struct debug_file *file, struct catalog *catalog,
		       struct error *err)
{
	struct type_index *index = attachment;

	index->file = file;
	if (debug_file_is_index(file) ? !stored_names_open(index, err)
				      : !debug_file_dwarf(file, catalog, &index->dwarf, err))
		return false;
	if (index->dwarf && !type_names_scan(index, err))
		return fail_within(err, "%s has no usable DWARF", file->identity.name);
	return true;
}

bool type_index_of(struct debug_file *file, struct catalog *catalog, struct type_index **out,
		   struct error *err)
{
	static const struct attachment_type type = { sizeof(struct type_index), index_init,
						     index_fini };

	return debug_file_attachment(file, &type, catalog, (void **)out, err);
}

bool type_index_sort_copies(const struct type_index *index, const struct type_name *name,
			    bool exhaustive, struct fingerprinter fingerprinter,
			    struct type_variants *out, struct error *err)
{
	struct copy_chain copies = { index->dwarf, fingerprinter, index->copies.items,
				     name->first_copy, name->copy_count };

	exhaustive |= debug_file_dwarf_image(index->file)->size <= SMALL_FILE_BYTES;
	return type_variants_init(out, copies, exhaustive, err);
}

static bool fingerprint_afresh(void *scopes, Dwarf_Die *type, uint64_t *fingerprint,
			       struct error *err)
{
	SCOPED(key_map_fini) struct key_map memo = { 0 };

	return type_fingerprint(&memo, scopes, type, fingerprint, err);
}

static bool find_variants(struct type_index *index, struct type_name *name, bool exhaustive,
			  struct error *err)
{
	struct fingerprinter fingerprinter = { fingerprint_afresh, &index->scopes };
	struct type_variants *variants = &name->variants[exhaustive];
	size_t position = (size_t)(name - index->names.items);

	if (!name->is_sorted && !array_add(&index->sorted, err, (uint32_t)position))
		return false;
	name->is_sorted = true;
	return index->compact ? stored_variants_read(index, position, fingerprinter, variants, err)
			      : type_index_sort_copies(index, name, exhaustive, fingerprinter,
						       variants, err);
}

bool type_index_variants(struct type_index *index, struct type_name *name, bool exhaustive,
			 struct type_variants *out, struct error *err)
{
	/* Kept apart, so that no answer depends on what was asked before. */
	struct type_variants *variants = &name->variants[exhaustive];

	if (name->copy_count && !variants->items && !find_variants(index, name, exhaustive, err))
		return fail_within(err, "%s %.200s", type_kind_name(name->kind), name->text);
	*out = *variants;
	return true;
}

bool type_index_complete(struct type_index *index, Dwarf_Die *type, struct error *err)
{
	AUTO_BUFFER struct buffer storage = { 0 };
	struct type_variants variants;
	const char *text;

	if (type_kind_of(type) == TYPE_NONE || !type_is_declaration(type))
		return true;
	if (!scopes_name(&index->scopes, type, &storage, &text, err))
		return false;

	struct type_name *name = NULL;
	if (text && !type_index_find_alike(index, type_kind_of(type), text, &name, err))
		return false;
	if (!name || !name->copy_count)
		return true;
	if (!type_index_variants(index, name, false, &variants, err))
		return false;
	*type = variants.items[0].die;
	return true;
}
