#include "inspector/types/lookup.h"

#include "base/text.h"
#include "inspector/dwarf/fingerprint.h"
#include "inspector/types/measure.h"
#include "inspector/types/suggest.h"

void type_request_parse(const char *text, struct type_request *request)
{
	size_t length = strcspn(text, "/ ");
	char word[16];

	text_copy(word, sizeof word, text, length);
	request->kind = text[length] ? type_kind_parse(word) : TYPE_NONE;
	request->name = request->kind != TYPE_NONE || text_starts_with(text, "any/")
				? text + length + 1
				: text;
}

static bool find_name(struct type_index *index, enum type_kind kind, const char *text,
		      struct type_name **found, struct error *err)
{
	struct type_name *name;

	if (kind != TYPE_NONE)
		return type_index_find_alike(index, kind, text, found, err);
	*found = NULL;
	for (kind = TYPE_STRUCT; kind < TYPE_KIND_COUNT && !(*found && (*found)->copy_count);
	     kind++) {
		if (!type_index_find(index, kind, text, &name, err))
			return false;
		if (name && (name->copy_count || !*found))
			*found = name;
	}
	return true;
}

/* Not catalog_open_indexed(), which would make do with the kernel's executable. */
static bool open_kernel(struct catalog *catalog, const struct build_id *id,
			struct debug_file **file, struct error *err)
{
	return (catalog->open_index && catalog->open_index(catalog, id, INDEX_TYPES, file)) ||
	       catalog->open(catalog, id, ROLE_DEBUGINFO, file, err);
}

/* Goes from a name that a module only declares to the same name in its vmlinux. */
static bool find_in_kernel(struct query *query, struct type_index **index, struct type_name **name,
			   struct error *err)
{
	const struct identity *module = &(*index)->file->identity;
	const struct type_name *declared = *name;
	const char *split = skeletons_problem(&(*index)->file->skeletons);
	struct debug_file *file;
	struct identity kernel;

	if (module->kind != KIND_MODULE)
		error_set(err, ERR_NOT_FOUND, "no unit defines it%s%.400s",
			  split ? ", unless one of split DWARF: " : "", split ?: "");
	else if (catalog_find_kernel(query->catalog, module, &kernel, err) &&
		 open_kernel(query->catalog, &kernel.build_id, &file, err) &&
		 type_index_of(file, query->catalog, index, err)) {
		query_warn_of_split(query, file);
		if (!type_index_find_alike(*index, declared->kind, declared->text, name, err))
			return false;
		if (*name && (*name)->copy_count)
			return true;
		error_set(err, ERR_NOT_FOUND, "its vmlinux does not define it either");
	}
	return fail_within(err, "%s only declares %s %.200s", module->name,
			   type_kind_name(declared->kind), declared->text);
}

static bool take_definition(struct query *query, struct type_index *index, struct type_name *name,
			    bool exhaustive, struct found_type *found, struct error *err)
{
	if ((!name->copy_count && !find_in_kernel(query, &index, &name, err)) ||
	    !type_index_variants(index, name, exhaustive, &found->variants, err))
		return false;
	found->index = index;
	found->variant = found->variants.items;
	found->die = found->variant->die;
	return true;
}

/* The copy stays the one asked for, since what it points to may be its unit's own. */
static bool take_copy(struct type_name *name, bool exhaustive, struct found_type *found,
		      struct error *err)
{
	SCOPED(key_map_fini) struct key_map memo = { 0 };
	uint64_t fingerprint;

	if (!type_index_variants(found->index, name, exhaustive, &found->variants, err) ||
	    !type_fingerprint(&memo, &found->index->scopes, &found->die, &fingerprint, err))
		return false;
	ARRAY_FOREACH(each, &found->variants)
		if (each->fingerprint == fingerprint)
			found->variant = each;
	return true;
}

static bool lookup_id(struct query *query, struct type_index *index,
		      const struct type_request *request, struct found_type *found,
		      struct error *err)
{
	AUTO_BUFFER struct buffer storage = { 0 };
	const char *text;

	if (!type_id_find(index->dwarf, index->compact, request->id, &found->die, err))
		return fail_within(err, "id");
	if (!scopes_name(&index->scopes, &found->die, &storage, &text, err))
		return false;

	enum type_kind kind = type_kind_of(&found->die);
	bool alike = request->kind == TYPE_NONE || request->kind == kind ||
		     (request->kind == TYPE_STRUCT && kind == TYPE_CLASS) ||
		     (request->kind == TYPE_CLASS && kind == TYPE_STRUCT);
	if (!alike || (!text_equal(request->name, "-") && !text_equal(request->name, text ?: "-")))
		return fail(err, ERR_NOT_FOUND, "id: %s belongs to another type, %s %.200s",
			    request->id, type_kind_name(kind), text ?: "{...}");

	struct type_name *name = NULL;
	if (text && !type_index_find_alike(index, kind, text, &name, err))
		return false;
	if (!name)
		return true;
	return type_is_declaration(&found->die)
		       ? take_definition(query, index, name, request->exhaustive, found, err)
		       : take_copy(name, request->exhaustive, found, err);
}

bool type_lookup(struct query *query, struct type_index *index, const struct type_request *request,
		 struct found_type *found, struct error *err)
{
	*found = (struct found_type){ index };
	if (!type_index_check_whole(index, err))
		return false;
	if (request->id)
		return lookup_id(query, index, request, found, err);

	struct type_name *name;
	if (!find_name(index, request->kind, request->name, &name, err))
		return false;
	if (name)
		return take_definition(query, index, name, request->exhaustive, found, err);
	type_set_unknown(index, request->kind, request->name, query->answer, err);
	return false;
}

bool type_lookup_resolved(struct query *query, struct found_type *found, struct error *err)
{
	AUTO_BUFFER struct buffer storage = { 0 };
	struct type_index *index = found->index;
	const char *text;

	if (!type_resolve(index, &found->die, err))
		return false;
	if (type_kind_of(&found->die) == TYPE_NONE || !type_is_declaration(&found->die))
		return true;
	if (!scopes_name(&index->scopes, &found->die, &storage, &text, err))
		return false;

	struct type_name *name = NULL;
	if (text && !type_index_find(index, type_kind_of(&found->die), text, &name, err))
		return false;
	/* The typedef of a type that nothing defines is still an answer. */
	return !name || take_definition(query, index, name, false, found, err) ||
	       err->kind == ERR_NOT_FOUND || err->kind == ERR_CONFLICT;
}
