/*
 * A declarator grows outward from its name while the chain of types is followed inward: a pointer
 * goes on its left, an array or a function on its right, with parentheses if a pointer came just
 * before. Qualifiers wait for the next pointer, or for the type at the end.
 */
#include "inspector/types/spell.h"

#include <inttypes.h>

#include "inspector/dwarf/member.h"

enum {
	/* Parameters can share types, so the text could double with each level. */
	STEPS_MAX = 100000
};

static const struct {
	int tag;
	const char *word;
	bool portable;
} qualifiers[] = {
	{ DW_TAG_const_type, "const", true },
	{ DW_TAG_volatile_type, "volatile", true },
	{ DW_TAG_restrict_type, "restrict" },
	{ DW_TAG_atomic_type, "_Atomic" },
};

struct spelling {
	struct speller *speller;
	unsigned steps, depth;
	struct error *err;
};

struct declarator {
	struct buffer text;
	unsigned qualifiers; /* a bit for each that waits */
	bool after_pointer;
	enum type_use use;
};

static bool spell_type(struct spelling *spelling, Dwarf_Die type, const char *name,
		       enum type_use use, struct buffer *out);

static void declarator_fini(struct declarator *declarator)
{
	buffer_fini(&declarator->text);
}

static bool take_step(struct spelling *spelling, Dwarf_Die *die)
{
	return ++spelling->steps <= STEPS_MAX ||
	       fail_at_die(die, spelling->err, "its declaration would be absurdly long");
}

static void prepend(struct buffer *text, const char *prefix)
{
	size_t length = strlen(prefix), size = text->size;

	if (buffer_extend(text, length)) {
		memmove(text->data + length, text->data, size);
		memcpy(text->data, prefix, length); // NOLINT(bugprone-not-null-terminated-result)
	}
}

static bool append_name(struct spelling *spelling, Dwarf_Die *type, struct buffer *out)
{
	AUTO_BUFFER struct buffer storage = { 0 };
	const char *name = NULL;

	if (!scopes_name(&spelling->speller->index->scopes, type, &storage, &name, spelling->err))
		return false;
	buffer_append_text(out, name ?: "{...}");
	return true;
}

static bool add_pointer(struct spelling *spelling, Dwarf_Die *type, struct declarator *declarator)
{
	struct buffer *text = &declarator->text;
	int tag = spelling->speller->name_type ? DW_TAG_pointer_type : die_tag(type);
	Dwarf_Die owner;

	for (size_t i = COUNT_OF(qualifiers); i-- > 0;)
		if (declarator->qualifiers & 1U << i) {
			prepend(text, text->size ? " " : "");
			prepend(text, qualifiers[i].word);
		}
	prepend(text, tag == DW_TAG_reference_type          ? "&"
		      : tag == DW_TAG_rvalue_reference_type ? "&&"
							    : "*");
	declarator->qualifiers = 0;
	declarator->after_pointer = true;
	declarator->use = USE_MENTIONED;
	if (tag != DW_TAG_ptr_to_member_type || !die_reference(type, DW_AT_containing_type, &owner))
		return true;

	AUTO_BUFFER struct buffer scope = { 0 };
	if (!append_name(spelling, &owner, &scope))
		return false;
	prepend(text, "::");
	prepend(text, buffer_text(&scope));
	return buffer_check(&scope, spelling->err);
}

static void bind_pointer(struct declarator *declarator)
{
	if (declarator->after_pointer) {
		prepend(&declarator->text, "(");
		buffer_append_text(&declarator->text, ")");
	}
	declarator->after_pointer = false;
}

/* Other languages can point to an array of a struct from inside it. C can point to its element. */
static bool must_decay(const struct speller *speller, Dwarf_Die *array,
		       const struct declarator *declarator)
{
	Dwarf_Die root = unit_root_of(array);

	return speller->name_type && declarator->after_pointer && unit_language(&root) &&
	       unit_has_scopes(&root);
}

static bool add_dimensions(struct spelling *spelling, Dwarf_Die *type,
			   struct declarator *declarator)
{
	struct children each = children_of(type);
	bool bound = spelling->speller->bound_arrays;
	uint64_t count;

	if (must_decay(spelling->speller, type, declarator))
		return true;
	bind_pointer(declarator);
	while (children_next(&each)) {
		if (!take_step(spelling, type))
			return false;
		if (each.tag != DW_TAG_subrange_type)
			continue;
		if (subrange_count(&each.die, &count))
			buffer_printf(&declarator->text, "[%" PRIu64 "]", count);
		else
			buffer_append_text(&declarator->text, bound ? "[0]" : "[]");
	}
	if (declarator->use == USE_MENTIONED)
		declarator->use = USE_ELEMENT;
	return children_check(&each, spelling->err);
}

static bool append_parameters(struct spelling *spelling, Dwarf_Die *parent, bool named,
			      size_t *count, bool *open, struct buffer *out)
{
	struct children each = children_of(parent);
	Dwarf_Die type;

	while (children_next(&each)) {
		if (!take_step(spelling, parent))
			return false;
		*open |= each.tag == DW_TAG_unspecified_parameters;
		if (each.tag == DW_TAG_GNU_formal_parameter_pack &&
		    die_tag(parent) != DW_TAG_GNU_formal_parameter_pack &&
		    !append_parameters(spelling, &each.die, named, count, open, out))
			return false;
		if (each.tag != DW_TAG_formal_parameter)
			continue;
		buffer_append_text(out, (*count)++ ? ", " : "");
		if (!die_type(&each.die, &type, spelling->err) ||
		    !spell_type(spelling, type, named ? die_name(&each.die) : NULL, USE_MENTIONED,
				out))
			return false;
	}
	return children_check(&each, spelling->err);
}

static bool add_parameters(struct spelling *spelling, Dwarf_Die *type,
			   struct declarator *declarator)
{
	size_t count = 0;
	bool open = false;

	bind_pointer(declarator);
	buffer_append_text(&declarator->text, "(");
	if (!append_parameters(spelling, type, die_tag(type) == DW_TAG_subprogram, &count, &open,
			       &declarator->text))
		return false;
	buffer_append_text(&declarator->text, count && open   ? ", ...)"
					      : count || open ? ")"
							      : "void)");
	declarator->qualifiers = 0;
	declarator->use = USE_MENTIONED;
	return true;
}

static bool finish(struct spelling *spelling, Dwarf_Die *type, const struct declarator *declarator,
		   struct buffer *out)
{
	struct speller *speller = spelling->speller;
	enum type_kind kind = type_kind_of(type);
	const char *text = buffer_text(&declarator->text);

	for (size_t i = 0; i < COUNT_OF(qualifiers); i++)
		if (declarator->qualifiers & 1U << i)
			buffer_printf(out, "%s ", qualifiers[i].word);
	if (die_is_void(type)) {
		buffer_append_text(out, "void");
	} else if (speller->name_type) {
		if (!speller->name_type(speller, type, declarator->use, out, spelling->err))
			return false;
	} else {
		if (type_kind_has_members(kind) || kind == TYPE_ENUM)
			buffer_printf(out, "%s ", type_kind_name(kind));
		if (!append_name(spelling, type, out))
			return false;
	}
	buffer_append_text(out, *text && *text != '[' ? " " : "");
	buffer_append_text(out, text);
	return buffer_check(&declarator->text, spelling->err);
}

/* Rust names its pointers, as in `&str`. C has no syntax for the other two. */
static bool goes_by_name(const struct speller *speller, Dwarf_Die *type, int tag)
{
	if (!speller->name_type)
		return tag_is_pointer(tag) && die_has(type, DW_AT_name);
	return tag == DW_TAG_ptr_to_member_type ||
	       (tag == DW_TAG_array_type && die_flag(type, DW_AT_GNU_vector));
}

static bool spell_type(struct spelling *spelling, Dwarf_Die type, const char *name,
		       enum type_use use, struct buffer *out)
{
	SCOPED(declarator_fini) struct declarator declarator = { .use = use };
	unsigned depth = spelling->depth;

	buffer_append_text(&declarator.text, name ?: "");
	for (int tag; (tag = die_tag(&type)) && !goes_by_name(spelling->speller, &type, tag);) {
		bool done = true;

		if (!take_step(spelling, &type))
			return false;
		if (++spelling->depth > DIE_DEPTH_MAX)
			return fail_too_deep(&type, spelling->err);
		if (tag_is_pointer(tag))
			done = add_pointer(spelling, &type, &declarator);
		else if (tag == DW_TAG_array_type)
			done = add_dimensions(spelling, &type, &declarator);
		else if (tag == DW_TAG_subroutine_type || tag == DW_TAG_subprogram)
			done = add_parameters(spelling, &type, &declarator);
		else if (!tag_is_qualifier(tag))
			break;
		for (size_t i = 0; i < COUNT_OF(qualifiers); i++)
			if (tag == qualifiers[i].tag &&
			    (qualifiers[i].portable || !spelling->speller->name_type))
				declarator.qualifiers |= 1U << i;
		if (!done || !die_type(&type, &type, spelling->err))
			return false;
	}
	spelling->depth = depth;
	return finish(spelling, &type, &declarator, out);
}

bool spell(struct speller *speller, Dwarf_Die type, const char *name, struct buffer *out,
	   struct error *err)
{
	return spell_type(&(struct spelling){ speller, .err = err }, type, name, USE_DIRECT, out) &&
	       buffer_check(out, err);
}

bool spell_to_json(struct type_index *index, Dwarf_Die type, const char *name, cJSON *object,
		   const char *key, struct error *err)
{
	AUTO_BUFFER struct buffer text = { 0 };

	if (!spell(&(struct speller){ index }, type, name, &text, err))
		return false;
	cJSON_AddStringToObject(object, key, buffer_text(&text));
	return true;
}
