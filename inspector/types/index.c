#include "inspector/types/index.h"

#include "inspector/dwarf/units.h"

enum {
	SMALL_FILE_BYTES = 4 << 20
};

struct copy {
	void *address;
	uint32_t next;
};

struct builder {
	struct type_index *index;
	struct buffer qualified;
};

#define NAMES(index) BUFFER_ITEMS(&(index)->names, struct type_name)
#define NAME_COUNT(index) BUFFER_COUNT(&(index)->names, struct type_name)
#define COPIES(index) BUFFER_ITEMS(&(index)->copies, struct copy)

struct type_name *type_index_find(const struct type_index *index, enum type_kind kind,
				  const char *text)
{
	const uint64_t *position = key_map_find(&index->positions, hash_text(kind, text));

	return position ? &NAMES(index)[*position] : NULL;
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
	struct type_name *name = buffer_extend(&index->names, sizeof *name);

	if (name)
		*name = (struct type_name){ temporary ? strdup(text) : text, kind,
					    .owns_text = temporary };
	if (!name || !name->text) {
		error_set(err, ERR_NO_MEMORY, "out of memory");
		return NULL;
	}
	return key_map_put(&index->positions, hash_text(kind, text), NAME_COUNT(index) - 1, err)
		       ? name
		       : NULL;
}

static bool note_type(void *context, const struct walk_step *step, struct error *err)
{
	struct builder *builder = context;
	struct type_index *index = builder->index;
	enum type_kind kind = type_kind_of_tag(step->tag);
	const char *text;

	if (kind == TYPE_NONE)
		return true;
	if (!scopes_name(&index->scopes, step->die, &builder->qualified, &text, err))
		return false;
	if (!text)
		return true;

	struct type_name *name =
		type_index_find(index, kind, text)
			?: add_name(index, kind, text, builder->qualified.size, err);
	if (!name)
		return false;
	if (type_is_declaration(step->die))
		return true;

	size_t position = BUFFER_COUNT(&index->copies, struct copy);
	struct copy *copy =
		position < UINT32_MAX ? buffer_extend(&index->copies, sizeof *copy) : NULL;
	if (!copy)
		return fail_no_memory(err);
	*copy = (struct copy){ step->die->addr };
	*(name->copy_count++ ? &COPIES(index)[name->last_copy].next : &name->first_copy) =
		(uint32_t)position;
	name->last_copy = (uint32_t)position;
	return true;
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
	struct type_name *names = NAMES(index);

	if (names)
		qsort(names, NAME_COUNT(index), sizeof *names, by_name);
	for (size_t i = 0; i < NAME_COUNT(index); i++)
		*key_map_find(&index->positions, hash_text(names[i].kind, names[i].text)) = i;
}

const char *type_index_split_file(const struct type_index *index)
{
	struct unit *units = BUFFER_ITEMS(&index->units, struct unit);

	for (size_t i = 0; i < BUFFER_COUNT(&index->units, struct unit); i++)
		if (units[i].type == DW_UT_skeleton)
			return unit_split_file(&units[i].root) ?: "an unnamed .dwo file";
	return NULL;
}

static void index_free(void *attachment)
{
	struct type_index *index = attachment;

	for (size_t i = 0; i < NAME_COUNT(index); i++) {
		if (NAMES(index)[i].owns_text)
			free((char *)NAMES(index)[i].text);
		type_variants_fini(&NAMES(index)[i].variants[false]);
		type_variants_fini(&NAMES(index)[i].variants[true]);
	}
	buffer_fini(&index->names);
	buffer_fini(&index->units);
	buffer_fini(&index->copies);
	scopes_fini(&index->scopes);
	key_map_fini(&index->positions);
	key_map_fini(&index->alignments);
	free(index);
}
DEFINE_AUTO_FREE(struct type_index, index_free)

static bool is_small(const struct type_index *index)
{
	size_t size = 0;

	elf_rawfile(dwarf_getelf(index->dwarf), &size);
	return size <= SMALL_FILE_BYTES;
}

static bool index_build(struct subject *subject, struct catalog *catalog, void **out,
			struct error *err)
{
	AUTO(index_free) struct type_index *index = calloc(1, sizeof *index);
	struct builder builder = { index };

	if (!index)
		return fail_no_memory(err);
	index->subject = subject;
	if (!subject_dwarf(subject, catalog, &index->dwarf, err))
		return false;

	bool done = units_collect(index->dwarf, &index->units, err) &&
		    units_walk(&index->units, WALK_LOCALS, note_type, &builder, err);
	buffer_fini(&builder.qualified);
	if (done && !index->units.size)
		done = fail(err, ERR_BAD_INPUT, "it has no units in .debug_info");
	if (!done)
		return fail_within(err, "%s has no usable DWARF", subject->identity.name);
	index->small = is_small(index);
	sort_names(index);
	*out = TAKE(index);
	return true;
}

bool type_index_of(struct subject *subject, struct catalog *catalog, struct type_index **out,
		   struct error *err)
{
	static const struct attachment_type type = { index_build, index_free };

	return subject_attachment(subject, &type, catalog, (void **)out, err);
}

static bool sort_copies(const struct type_index *index, const struct type_name *name,
			bool exhaustive, struct type_variants *variants, struct error *err)
{
	AUTO_FREE Dwarf_Die *dies = calloc(name->copy_count, sizeof *dies);
	uint32_t at = name->first_copy;

	if (!dies)
		return fail_no_memory(err);
	for (uint32_t i = 0; i < name->copy_count; i++, at = COPIES(index)[at].next)
		if (!dwarf_die_addr_die(index->dwarf, COPIES(index)[at].address, &dies[i]))
			return fail(err, ERR_BAD_INPUT, "DWARF: %s", dwarf_errmsg(-1));
	return type_variants_init(variants, dies, name->copy_count, exhaustive, err) ||
	       fail_within(err, "%s %.200s", type_kind_name(name->kind), name->text);
}

bool type_index_variants(struct type_index *index, struct type_name *name, bool exhaustive,
			 struct type_variants *out, struct error *err)
{
	/* Kept apart, so that no answer depends on what was asked before. */
	struct type_variants *variants = &name->variants[exhaustive];

	if (name->copy_count && !variants->items &&
	    !sort_copies(index, name, exhaustive || index->small, variants, err))
		return false;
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
