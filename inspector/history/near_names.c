#include "inspector/history/near_names.h"

#include <stdio.h>

#include "base/text.h"
#include "inspector/types/definitions.h"
#include "inspector/types/suggest.h"

enum {
	NAMES_IN_HINT = 4
};

static void add_name(struct near_names *near, unsigned kind, const char *text, size_t distance)
{
	size_t at = near->count;

	if (distance == NAME_UNRELATED || strlen(text) >= sizeof near->items->text)
		return;
	for (size_t i = 0; i < near->count; i++)
		if (near->items[i].kind == kind && text_equal(near->items[i].text, text))
			return;
	for (; at && near->items[at - 1].distance > distance; at--)
		near->items[at] = near->items[at - 1];
	near->items[at] = (struct near_name){ distance, kind };
	text_copy(near->items[at].text, sizeof near->items->text, text, SIZE_MAX);
	near->count += near->count < NEAR_NAMES_MAX;
}

static void consider(struct near_names *near, const struct history_request *request, unsigned kind,
		     const char *text)
{
	bool is_alike =
		kind == request->kind || (name_is_type(kind) && name_is_type(request->kind));

	if (text_equal(text, request->name) ? kind != request->kind : is_alike)
		add_name(near, kind, text, name_distance(request->name, text));
}

bool near_names_add_file(struct near_names *near, const struct history_request *request,
			 struct type_index *index, struct catalog *catalog, struct error *err)
{
	for (size_t i = 0; i < index->names.count; i++) {
		struct type_name *name;

		if (!type_index_name(index, i, &name, err))
			return false;
		if (name->copy_count)
			consider(near, request, name->kind, name->text);
	}
	for (enum definition_kind kind = 0; kind < DEFINITION_KIND_COUNT; kind++) {
		struct definition_list list;
		const char *name;

		if (!definition_list_of(index, catalog, kind, &list, err))
			return false;
		for (size_t i = 0; i < list.count; i++) {
			if (!definition_list_name(&list, i, &name, err))
				return false;
			consider(near, request,
				 kind == DEFINITION_VARIABLE ? NAME_VARIABLE : NAME_FUNCTION, name);
		}
	}
	return true;
}

struct member_hints {
	struct near_names *near;
	unsigned kind;
	struct bytes passed; /* the part of the path that exists */
	char missing[256];
};

static void consider_member(void *context, const char *name)
{
	struct member_hints *hints = context;
	char path[512];

	snprintf(path, sizeof path, "%.*s%s", (int)hints->passed.size,
		 (const char *)hints->passed.data, name);
	add_name(hints->near, hints->kind, path, name_distance(hints->missing, name));
}

bool near_names_add_members(struct near_names *near, const struct history_request *request,
			    struct type_index *index, const struct dead_end *end, struct error *err)
{
	Dwarf_Die type = end->type;
	struct member_hints hints = {
		near, type_kind_of(&type) == TYPE_ENUM ? NAME_ENUMERATOR : NAME_MEMBER,
		BYTES(request->member, (size_t)(end->rest - request->member))
	};

	text_copy(hints.missing, sizeof hints.missing, end->rest, strcspn(end->rest, ".["));
	return !*hints.missing || member_names(index, type, consider_member, &hints, err);
}

void near_names_describe(const struct near_names *near, cJSON *problem, struct buffer *hint)
{
	cJSON *list = cJSON_AddArrayToObject(problem, "suggestions");

	for (size_t i = 0; i < near->count; i++) {
		const struct near_name *each = &near->items[i];
		cJSON *item = json_append_object(list);

		json_add_text(item, "kind", name_kind_text(each->kind));
		json_add_text(item, "name", each->text);
		if (i < NAMES_IN_HINT)
			buffer_printf(hint, "%s%s %.100s",
				      i ? ", " : "; near it: ", name_kind_text(each->kind),
				      each->text);
	}
}
