/* Finds members by a path or an offset, within nested types and beyond pointers. */
#include <ctype.h>
#include <strings.h>

#include "base/text.h"
#include "inspector/search/name_match.h"
#include "inspector/types/describe.h"
#include "inspector/types/parameters.h"
#include "inspector/types/queries.h"
#include "inspector/types/spell.h"

enum {
	PATH_LENGTH_MAX = 512,
	FOUND_TEXT_MAX = 16 << 20,
};

struct found_member {
	struct record_field field;
	uint64_t base; /* the offset of the field's record */
	size_t path;   /* where it starts in the search's `paths` */
	enum name_match match;
	unsigned depth; /* how many named members hold it */
};

struct member_search {
	struct query *query;
	struct found_type parent; /* which offsets count from: the last that a pointer led to */
	struct buffer to_parent;  /* the path up to it, with the arrow */
	struct buffer path;       /* from there to the record at hand, with a dot */
	struct found_type record;
	uint64_t base; /* the record's offset */

	bool is_by_offset; /* and not by name */
	char name[PATH_LENGTH_MAX];
	uint64_t offset;
	struct unfolding unfolding;
	ARRAY(struct found_member) found;
	struct buffer paths;
};

static void search_fini(struct member_search *search)
{
	buffer_fini(&search->to_parent);
	buffer_fini(&search->path);
	array_fini(&search->found);
	buffer_fini(&search->paths);
}

static bool match_name(const char *name, const char *sought, enum name_match *match)
{
	const char *start = strcasestr(name, sought);

	*match = start != name              ? MATCH_SUBSTRING
		 : name[strlen(sought)]     ? MATCH_PREFIX
		 : text_equal(name, sought) ? MATCH_EXACT
					    : MATCH_BUT_FOR_CASE;
	return start;
}

/* A flexible array goes on past the end of its type. */
static bool covers(const struct found_member *member, Dwarf_Die *type, uint64_t offset)
{
	const struct record_field *field = &member->field;

	if (offset < member->base + field->bit_offset / 8)
		return false;
	return offset < member->base + (field_end_bit(field) + 7) / 8 ||
	       (!field->size && die_tag(type) == DW_TAG_array_type);
}

static bool add_found(struct member_search *search, struct found_member member, struct error *err)
{
	member.path = search->paths.size;
	buffer_append(&search->paths, buffer_text(&search->path), search->path.size + 1);
	if (search->paths.size > FOUND_TEXT_MAX)
		return fail(err, ERR_LIMIT, "the type's members have absurdly long names");
	return array_add(&search->found, err, member);
}

static bool search_record(struct member_search *search, Dwarf_Die *type, uint64_t base,
			  unsigned depth, struct error *err);

static bool search_field(struct member_search *search, struct found_member member,
			 struct error *err)
{
	const char *name = member.field.name;
	Dwarf_Die type = member.field.type;

	if (!type_resolve(search->record.index, &type, err))
		return false;
	if (search->is_by_offset && !covers(&member, &type, search->offset))
		return true;

	bool is_record = type_kind_has_members(type_kind_of(&type));
	buffer_append_text(&search->path, name ?: "");
	if (name &&
	    (search->is_by_offset ? !is_record : match_name(name, search->name, &member.match)) &&
	    !add_found(search, member, err))
		return false;
	/* Every member fits an empty name, so the nested ones would be too many. */
	if (!is_record || (name && !search->is_by_offset && !*search->name))
		return true;
	buffer_append_text(&search->path, name ? "." : "");
	return search_record(search, &type, member.base + member.field.offset,
			     member.depth + (name != NULL), err);
}

static bool search_record(struct member_search *search, Dwarf_Die *type, uint64_t base,
			  unsigned depth, struct error *err)
{
	SCOPED(record_fini) struct record record = { 0 };
	size_t length = search->path.size;

	if (!unfolding_enter(&search->unfolding, type, &record, err))
		return false;
	for (size_t i = 0; i < record.count && record.fields[i].placed; i++) {
		struct found_member member = { record.fields[i], base, .depth = depth };

		if (!search_field(search, member, err))
			return false;
		buffer_truncate(&search->path, length);
	}
	search->unfolding.depth--;
	return true;
}

static int by_rank(const void *left, const void *right)
{
	const struct found_member *a = left, *b = right;

	return (int)a->match - (int)b->match ?:
	       (int)a->depth - (int)b->depth ?: COMPARE(a->path, b->path);
}

/* Replaces what was found, with the best first. */
static bool find_members(struct member_search *search, struct error *err)
{
	search->found.count = 0;
	buffer_truncate(&search->paths, 0);
	search->unfolding = (struct unfolding){ search->record.index };
	if (!search_record(search, &search->record.die, search->base, 0, err))
		return false;
	array_sort(&search->found, by_rank);
	return buffer_check(&search->path, err) && buffer_check(&search->paths, err);
}

/* A typedef stays the parent, as it may be the only name that its struct has. */
static bool start_at(struct member_search *search, struct found_type type, struct error *err)
{
	search->record = type;
	search->base = 0;
	buffer_truncate(&search->path, 0);
	if (!type_peel(&type.die, PEEL_QUALIFIERS, err) ||
	    !type_lookup_resolved(search->query, &search->record, err))
		return false;
	search->parent = type_kind_of(&type.die) == TYPE_TYPEDEF ? type : search->record;
	return true;
}

/* Makes the member's type the record at hand, or else what it points to. */
static bool enter(struct member_search *search, const struct found_member *member,
		  struct error *err)
{
	struct found_type type = { search->record.index, member->field.type };

	buffer_truncate(&search->path, 0);
	buffer_append_text(&search->path, buffer_text(&search->paths) + member->path);
	if (!type_resolve(type.index, &type.die, err))
		return false;
	if (!tag_is_pointer(die_tag(&type.die))) {
		buffer_append_text(&search->path, ".");
		search->record = type;
		search->base = member->base + member->field.offset;
		return true;
	}
	buffer_printf(&search->to_parent, "%s->", buffer_text(&search->path));
	return die_type(&type.die, &type.die, err) && start_at(search, type, err);
}

/* Keeps the best of those that have the whole name, or its element, if that exists. */
static bool narrow(struct member_search *search, const char *subscripts, struct error *err)
{
	struct found_member *best = search->found.items;
	bool exists = search->found.count && best->match <= MATCH_BUT_FOR_CASE;
	const char *rest = subscripts;

	while (exists && *rest)
		if (!field_enter_array(search->record.index, &best->field, &rest, &exists, err))
			return false;
	search->found.count = exists;
	if (!exists)
		return true;
	buffer_truncate(&search->paths,
			best->path + strlen(buffer_text(&search->paths) + best->path));
	buffer_append_text(&search->paths, subscripts);
	return buffer_check(&search->paths, err);
}

/* Without blanks, and with a dot for each arrow. */
static bool read_path(const char *text, char path[PATH_LENGTH_MAX], struct error *err)
{
	char *end = path;

	if (strlen(text) >= PATH_LENGTH_MAX)
		return fail(err, ERR_BAD_REQUEST, "q: it is over %d bytes", PATH_LENGTH_MAX - 1);
	for (const char *at = text; *at; at++)
		if (text_starts_with(at, "->")) {
			*end++ = '.';
			at++;
		} else if (!isblank((uint8_t)*at)) {
			*end++ = *at;
		}
	*end = 0;
	return is_member_path(path) ||
	       fail(err, ERR_BAD_REQUEST,
		    "q: '%.200s' is no path, such as se.load, mm->pgd or rq[1].nr", text);
}

static bool follow_path(struct member_search *search, const char *text, struct error *err)
{
	char path[PATH_LENGTH_MAX], *rest = path;

	if (!read_path(text, path, err))
		return false;
	for (const char *step; (step = strsep(&rest, "."));) {
		const char *subscripts = step + strcspn(step, "[");

		text_copy(search->name, sizeof search->name, step, (size_t)(subscripts - step));
		if (!find_members(search, err) ||
		    ((rest || *subscripts) && !narrow(search, subscripts, err)))
			return false;
		if (!rest || !search->found.count)
			break;
		if (!enter(search, search->found.items, err))
			return false;
	}
	return buffer_check(&search->to_parent, err);
}

static bool describe_found(struct member_search *search, const struct found_member *member,
			   cJSON *item, struct error *err)
{
	const char *path = buffer_text(&search->paths) + member->path;
	struct found_type *parent = &search->parent;
	AUTO_BUFFER struct buffer whole = { 0 };

	buffer_printf(&whole, "%s%s", buffer_text(&search->to_parent), path);
	json_add_text(item, "path", buffer_text(&whole));
	json_add_text(item, "match", name_match_text(member->match));
	json_add_text(item, "member", path);
	describe_place(&member->field, member->base, item);
	if (!spell_to_json(search->record.index, member->field.type, NULL, item, "type", err))
		return false;
	item = cJSON_AddObjectToObject(item, "parent");
	json_add_build_id(item, "build_id", &parent->index->file->identity.build_id);
	return describe_name(parent->index, &parent->die, item, err) && buffer_check(&whole, err);
}

static bool fill_page(struct member_search *search, const char *path, struct error *err)
{
	struct page page;
	uint64_t size;

	if (!type_size(search->record.index, search->record.die, &size, err) ||
	    !(search->is_by_offset ? find_members(search, err) : follow_path(search, path, err)) ||
	    !query_page(search->query, &page, err))
		return false;
	describe_number(search->query->answer, "size", size);
	for (uint64_t i = page.first; i < search->found.count && !page.full; i++) {
		cJSON *item = page_add(&page, i);

		if (item && !describe_found(search, &search->found.items[i], item, err))
			return false;
	}
	return true;
}

static bool answer_members(struct query *query, struct error *err)
{
	SCOPED(search_fini) struct member_search search = { query };
	struct type_request request = { .name = query_parameter(query, "name") ?: "-",
					.id = query_parameter(query, "id") };
	const char *path = query_parameter(query, "q");
	struct type_index *index;
	struct found_type found;

	search.is_by_offset = query_parameter(query, "offset");
	if (path && search.is_by_offset)
		return fail(err, ERR_BAD_REQUEST, "offset: give either it or `q`");
	if (!query_type_kind(query, &request.kind, err) ||
	    !query_number(query, "offset", &search.offset, err) ||
	    !query_type_index(query, "build_id", &index, err) ||
	    !type_lookup(query, index, &request, &found, err))
		return false;
	return (start_at(&search, found, err) && fill_page(&search, path ?: "", err)) ||
	       fail_without_answer(query);
}

bool query_members(struct query *query, struct error *err)
{
	return query_with_type_indexes(query, answer_members, err);
}
