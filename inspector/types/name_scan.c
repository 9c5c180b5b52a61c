#include "inspector/types/name_scan.h"

#include "inspector/types/fast_scan.h"

struct builder {
	struct type_index *index;
	struct buffer qualified;
	struct key_map positions; /* in the index's names */
};

static struct type_name *add_name(struct builder *builder, enum type_kind kind, const char *text,
				  bool temporary, struct error *err)
{
	struct type_index *index = builder->index;
	struct type_name *name = array_extend(&index->names, 1);

	if (name)
		*name = (struct type_name){ temporary ? strdup(text) : text, kind,
					    .owns_text = temporary };
	if (!name || !name->text) {
		error_set(err, ERR_NO_MEMORY, "out of memory");
		return NULL;
	}
	return key_map_put(&builder->positions, hash_text(kind, text), index->names.count - 1, err)
		       ? name
		       : NULL;
}

static bool add_named_type(void *context, const struct named_type *named_type, struct error *err)
{
	struct builder *builder = context;
	struct type_index *index = builder->index;
	const uint64_t *known =
		key_map_find(&builder->positions, hash_text(named_type->kind, named_type->name));
	struct type_name *name = known ? &index->names.items[*known] : NULL;

	if (!name && !(name = add_name(builder, named_type->kind, named_type->name,
				       named_type->name == buffer_text(&builder->qualified), err)))
		return false;
	if (named_type->is_declaration) {
		name->declaration = named_type->copy.address;
		return true;
	}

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
	key_map_fini(&builder.positions);
	return done;
}

static int by_name(const void *a, const void *b)
{
	return type_name_compare(a, b);
}

bool type_names_scan(struct type_index *index, struct error *err)
{
	if (!read_units(index, err))
		return false;
	array_sort(&index->names, by_name);
	return true;
}
