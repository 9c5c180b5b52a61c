#include "inspector/types/index.h"

#include "inspector/types/fast_scan.h"

enum {
	SMALL_FILE_BYTES = 4 << 20
};

struct builder {
	struct type_index *index;
	struct buffer qualified;
};

struct type_name *type_index_find(const struct type_index *index, enum type_kind kind,
				  const char *text)
{
	const uint64_t *position = key_map_find(&index->positions, hash_text(kind, text));

	return position ? &index->names.items[*position] : NULL;
}

struct type_name *type_index_find_alike(const struct type_index *index, enum type_kind kind,
					const char *text)
{
	struct type_name *name = type_index_find(index, kind, text);

	if ((name && name->copy_count) || (kind != TYPE_STRUCT && kind != TYPE_CLASS))
		return name;
	return type_index_find(index, kind == TYPE_CLASS ? TYPE_STRUCT : TYPE_CLASS, text) ?: name;
}

static struct type_name *add_name(struct type_index *index, enum type_kind kind, const char *text,
				  bool temporary, struct error *err)
{
	struct type_name *name = array_extend(&index->names, 1);

	if (name)
		*name = (struct type_name){ temporary ? strdup(text) : text, kind,
					    .owns_text = temporary };
	if (!name || !name->text) {
		error_set(err, ERR_NO_MEMORY, "out of memory");
		return NULL;
	}
	return key_map_put(&index->positions, hash_text(kind, text), index->names.count - 1, err)
		       ? name
		       : NULL;
}

static bool add_named_type(void *context, const struct named_type *named_type, struct error *err)
{
	struct builder *builder = context;
	struct type_index *index = builder->index;
	struct type_name *name = type_index_find(index, named_type->kind, named_type->name);

	if (!name && !(name = add_name(index, named_type->kind, named_type->name,
				       named_type->name == buffer_text(&builder->qualified), err)))
		return false;
	if (named_type->is_declaration)
		return true;

	size_t position = index->copies.count;
	if (position >= UINT32_MAX || !array_add(&index->copies, err, named_type->copy))
		return fail_no_memory(err);
	*(name->copy_count++ ? &index->copies.items[name->last_copy].next : &name->first_copy) =
		(uint32_t)position;
	name->last_copy = (uint32_t)position;
	return true;
}

static bool note_type(void *context, const struct walk_step *step, struct error *err)
{
	struct named_type named_type = { { step->die->addr }, type_kind_of_tag(step->tag) };
	struct builder *builder = context;

	if (named_type.kind == TYPE_NONE)
		return true;
	if (!scopes_name(&builder->index->scopes, step->die, &builder->qualified, &named_type.name,
			 err))
		return false;
	named_type.is_declaration = type_is_declaration(step->die);
	named_type.copy.outline = outline_of(step->die);
	return !named_type.name || add_named_type(builder, &named_type, err);
}

static bool read_units(struct type_index *index, struct error *err)
{
	struct debug_sections sections = debug_sections_of(debug_file_dwarf_image(index->file));
	struct builder builder = { index };
	bool done = true;

	if (!units_collect(index->dwarf, &index->file->skeletons, &index->units, err))
		return false;
	if (!index->units.count)
		return fail(err, ERR_BAD_INPUT, "it has no units in .debug_info");
	for (size_t i = 0; done && i < index->units.count; i++) {
		struct unit *unit = &index->units.items[i];
		struct unit_header header;

		done = unit_header_read(&unit->root, &sections, &header) && header.is_c
			       ? unit_fast_scan(index->dwarf, &header, add_named_type, &builder,
						err)
			       : unit_walk(&unit->root, WALK_LOCALS, note_type, &builder, err);
	}
	buffer_fini(&builder.qualified);
	return done;
}

int type_name_compare(const struct type_name *a, const struct type_name *b)
{
	return strcmp(a->text, b->text) ?: (int)a->kind - (int)b->kind;
}

static int by_name(const void *a, const void *b)
{
	return type_name_compare(a, b);
}

static void sort_names(struct type_index *index)
{
	array_sort(&index->names, by_name);
	for (size_t i = 0; i < index->names.count; i++)
		*key_map_find(&index->positions, hash_text(index->names.items[i].kind,
							   index->names.items[i].text)) = i;
}

bool type_index_check_whole(const struct type_index *index, struct error *err)
{
	const char *split = index->names.count ? NULL : skeletons_problem(&index->file->skeletons);

	return !split || fail(err, ERR_BAD_INPUT,
			      "%s has no usable DWARF: it was split off into .dwo files, and %s",
			      index->file->identity.name, split);
}

static void index_free(void *attachment)
{
	struct type_index *index = attachment;

	ARRAY_FOREACH(each, &index->names) {
		if (each->owns_text)
			free((char *)each->text);
		type_variants_fini(&each->variants[false]);
		type_variants_fini(&each->variants[true]);
	}
	array_fini(&index->names);
	array_fini(&index->units);
	array_fini(&index->copies);
	scopes_fini(&index->scopes);
	key_map_fini(&index->positions);
	key_map_fini(&index->alignments);
	free(index);
}
DEFINE_AUTO_FREE(struct type_index, index_free)

static bool index_build(struct debug_file *file, struct catalog *catalog, void **out,
			struct error *err)
{
	AUTO(index_free) struct type_index *index = calloc(1, sizeof *index);

	if (!index)
		return fail_no_memory(err);
	index->file = file;
	if (!debug_file_dwarf(file, catalog, &index->dwarf, err))
		return false;
	if (!read_units(index, err))
		return fail_within(err, "%s has no usable DWARF", file->identity.name);
	sort_names(index);
	*out = TAKE(index);
	return true;
}

bool type_index_of(struct debug_file *file, struct catalog *catalog, struct type_index **out,
		   struct error *err)
{
	static const struct attachment_type type = { index_build, index_free };

	return debug_file_attachment(file, &type, catalog, (void **)out, err);
}

bool type_index_variants(struct type_index *index, struct type_name *name, bool exhaustive,
			 struct type_variants *out, struct error *err)
{
	/* Kept apart, so that no answer depends on what was asked before. */
	struct type_variants *variants = &name->variants[exhaustive];
	struct copy_chain copies = { index->dwarf, &index->scopes, index->copies.items,
				     name->first_copy, name->copy_count };

	exhaustive |= debug_file_dwarf_image(index->file)->size <= SMALL_FILE_BYTES;
	if (copies.count && !variants->items &&
	    !type_variants_init(variants, copies, exhaustive, err))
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

	struct type_name *name =
		text ? type_index_find_alike(index, type_kind_of(type), text) : NULL;
	if (!name || !name->copy_count)
		return true;
	if (!type_index_variants(index, name, false, &variants, err))
		return false;
	*type = variants.items[0].die;
	return true;
}
