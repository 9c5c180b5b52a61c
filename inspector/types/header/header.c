/*
 * Which types a header holds, and in what order.
 *
 * Each definition is written into a buffer of its own. Naming another type in it first writes that
 * one, if need be, so a definition reaches the header only after all that it needs. A struct that
 * is merely mentioned gets a declaration at the top, which is what breaks cycles.
 */
#include "inspector/types/header/header.h"

#include <inttypes.h>

#include "inspector/dwarf/fingerprint.h"
#include "inspector/types/header/identifiers.h"
#include "inspector/types/header/records.h"
#include "inspector/types/header/scalars.h"

enum {
	HEADER_SIZE_MAX = 64 << 20
};

/* A type that has a name in the header. */
struct entity {
	char *identifier;
	uint64_t fingerprint; /* 0 while it has only been mentioned */
	bool declared;
	enum {
		UNDEFINED,
		DEFINING,
		DEFINED
	} state;
};

/* The writing of one declaration. */
struct declaration {
	struct speller speller;
	struct header *header;
	struct position at;
	bool is_alias; /* a typedef, and of no array: its target needs no definition yet */
};

#define ENTITY(header, position) (&(header)->entities.items[position])

static bool name_type(struct speller *speller, Dwarf_Die *type, enum type_use use,
		      struct buffer *out, struct error *err);

static void header_fini(struct header *header)
{
	for (size_t i = 0; i < header->entities.count; i++)
		free(ENTITY(header, i)->identifier);
	array_fini(&header->entities);
	buffer_fini(&header->declarations);
	buffer_fini(&header->definitions);
	key_map_fini(&header->entity_of);
	key_map_fini(&header->fingerprints);
	key_map_fini(&header->identifiers);
}

static bool entity_for(struct header *header, uint64_t key, enum type_kind kind, const char *name,
		       size_t *position, struct error *err)
{
	const uint64_t *known = key_map_find(&header->entity_of, key);
	AUTO_BUFFER struct buffer identifier = { 0 };

	*position = known ? *known : header->entities.count;
	if (known)
		return true;
	if (!header_add_identifier(header, kind == TYPE_TYPEDEF ? SPACE_ORDINARY : SPACE_TAGS,
				   name ?: "__anonymous", &identifier, err))
		return false;

	struct entity *entity = array_extend(&header->entities, 1);
	if (!entity)
		return fail_no_memory(err);
	*entity = (struct entity){ (char *)TAKE(identifier.data) };
	return key_map_put(&header->entity_of, key, *position, err);
}

/* The first type to be defined under a name keeps it; another of that name gets a suffix. */
static bool find_entity(struct header *header, Dwarf_Die *type, bool defining, size_t *position,
			struct error *err)
{
	enum type_kind kind = type_kind_of(type);
	AUTO_BUFFER struct buffer storage = { 0 };
	uint64_t fingerprint;
	const char *name;

	if (!scopes_name(&header->unfolding.index->scopes, type, &storage, &name, err))
		return false;

	uint64_t key =
		name ? hash_text(kind == TYPE_CLASS ? TYPE_STRUCT : kind, name) : die_key(type);
	if (!entity_for(header, key, kind, name, position, err))
		return false;
	if (!defining || !name)
		return true;
	if (!type_fingerprint(&header->fingerprints, &header->unfolding.index->scopes, type,
			      &fingerprint, err))
		return false;

	struct entity *first = ENTITY(header, *position);
	first->fingerprint = first->fingerprint ?: fingerprint;
	return first->fingerprint == fingerprint ||
	       entity_for(header, hash_number(key, fingerprint), kind, name, position, err);
}

static struct position new_record_at(struct header *header, struct position at)
{
	at.space = SPACE_MEMBERS + header->member_spaces++;
	return at;
}

static bool write_typedef(struct header *header, Dwarf_Die *type, const char *name,
			  struct buffer *out, struct error *err)
{
	struct declaration declaration = { { header->unfolding.index, name_type }, header };
	uint64_t alignment = type_stated_alignment(type);
	Dwarf_Die target;

	if (!die_type(type, &target, err))
		return false;

	Dwarf_Die bare = target;
	if (!type_peel(&bare, PEEL_QUALIFIERS, err))
		return false;
	declaration.is_alias = die_tag(&bare) != DW_TAG_array_type;
	buffer_append_text(out, "typedef ");
	if (!spell(&declaration.speller, target, name, out, err))
		return false;
	if (alignment)
		buffer_printf(out, " __attribute__((aligned(%" PRIu64 ")))", alignment);
	return true;
}

static bool define(struct header *header, Dwarf_Die *type, size_t position, struct error *err)
{
	const char *name = ENTITY(header, position)->identifier;
	enum type_kind kind = type_kind_of(type);
	AUTO_BUFFER struct buffer text = { 0 };

	if (ENTITY(header, position)->state == DEFINED)
		return true;
	if (ENTITY(header, position)->state == DEFINING)
		return fail_too_deep(type, err);
	ENTITY(header, position)->state = DEFINING;
	if (kind == TYPE_TYPEDEF ? !write_typedef(header, type, name, &text, err)
	    : kind == TYPE_ENUM
		    ? !header_write_enum(header, type, name, &text, err)
		    : !header_write_record(header, type, name,
					   new_record_at(header, (struct position){ 0 }), &text,
					   err))
		return false;
	ENTITY(header, position)->state = DEFINED;

	/* Definitions of one line stand together. */
	struct buffer *out = &header->definitions;
	bool apart = strchr(buffer_text(&text), '\n');
	if (apart && out->size >= 2 && out->data[out->size - 2] != '\n')
		buffer_append_text(out, "\n");
	buffer_printf(out, "%s;\n%s", buffer_text(&text), apart ? "\n" : "");
	return buffer_check(&text, err) &&
	       (out->size <= HEADER_SIZE_MAX ||
		fail(err, ERR_LIMIT, "the header would be over %d MiB", HEADER_SIZE_MAX >> 20));
}

/* Appends the name of a record, an enum or a typedef. With `complete`, it can then be held. */
static bool require(struct header *header, Dwarf_Die type, bool complete, struct buffer *out,
		    struct error *err)
{
	bool is_record = type_kind_has_members(type_kind_of(&type));
	size_t position;

	if ((complete || !is_record) && !type_index_complete(header->unfolding.index, &type, err))
		return false;

	bool defining = !is_record || (complete && !type_is_declaration(&type));
	if (!find_entity(header, &type, defining, &position, err) ||
	    (defining && !define(header, &type, position, err)))
		return false;

	struct entity *entity = ENTITY(header, position);
	const char *keyword = is_record ? record_keyword(&type) : "enum";
	if (!defining && !entity->declared && entity->state != DEFINED) {
		buffer_printf(&header->declarations, "%s %s;\n", keyword, entity->identifier);
		entity->declared = true;
	}
	if (type_kind_of(&type) != TYPE_TYPEDEF) {
		buffer_printf(out, "%s %s", keyword, entity->identifier);
		return true;
	}
	buffer_append_text(out, entity->identifier);
	if (!complete)
		return true;

	/* An anonymous record is part of its typedef, and is complete with it. */
	AUTO_BUFFER struct buffer unused = { 0 };
	return type_peel(&type, PEEL_TYPEDEFS, err) &&
	       (!type_kind_has_members(type_kind_of(&type)) || !die_name(&type) ||
		require(header, type, true, &unused, err));
}

static bool name_type(struct speller *speller, Dwarf_Die *type, enum type_use use,
		      struct buffer *out, struct error *err)
{
	const struct declaration *declaration = (struct declaration *)speller;
	struct header *header = declaration->header;
	enum type_kind kind = type_kind_of(type);
	bool done;

	if (kind == TYPE_NONE || kind == TYPE_BASE)
		return header_write_scalar(header, type, out, err);
	if (++header->depth > DIE_DEPTH_MAX)
		return fail_too_deep(type, err);
	if (use == USE_DIRECT && type_kind_has_members(kind) && !die_name(type))
		done = header_write_record(header, type, NULL,
					   new_record_at(header, declaration->at), out, err);
	else
		done = require(header, *type,
			       use == USE_ELEMENT || (use == USE_DIRECT && !declaration->is_alias),
			       out, err);
	header->depth--;
	return done;
}

static bool declare_member(struct header *header, Dwarf_Die type, const char *name,
			   bool may_be_flexible, struct position at, struct buffer *out,
			   struct error *err)
{
	struct declaration declaration = { { header->unfolding.index, name_type, !may_be_flexible },
					   header,
					   at };

	return spell(&declaration.speller, type, name, out, err);
}

bool header_write(struct type_index *index, Dwarf_Die type, struct buffer *out, struct error *err)
{
	SCOPED(header_fini) struct header header = { { index }, .declare = declare_member };
	const struct identity *file = &index->file->identity;
	struct build_id_text build_id = build_id_format(&file->build_id);
	struct type_id id = type_id_of(index->dwarf, &type);
	AUTO_BUFFER struct buffer name = { 0 };
	uint64_t size;

	if (!type_size(index, type, &size, err) ||
	    (type_kind_of(&type) == TYPE_BASE ? !header_write_scalar(&header, &type, &name, err)
					      : !require(&header, type, true, &name, err)))
		return false;
	buffer_printf(out, "/* From build %s, for %s. The comments give offsets in bytes. */\n",
		      build_id.text, file->arch.text);
	if (index->file->skeletons.unread)
		buffer_append_text(
			out, "/* Warning: some of its split DWARF (.dwo files) is left out. */\n");
	buffer_printf(out, "#ifndef TYPE_%.16s_%s\n#define TYPE_%.16s_%s\n\n", build_id.text,
		      id.text, build_id.text, id.text);
	buffer_printf(out, "%s%s%s", buffer_text(&header.declarations),
		      header.declarations.size ? "\n" : "", buffer_text(&header.definitions));
	if (size != SIZE_UNKNOWN && size)
		buffer_printf(out,
			      "_Static_assert(sizeof(%s) == %" PRIu64 ", \"this is for %s\");\n\n",
			      buffer_text(&name), size, file->arch.text);
	buffer_append_text(out, "#endif\n");
	return buffer_check(&name, err) && buffer_check(&header.declarations, err) &&
	       buffer_check(&header.definitions, err) && buffer_check(out, err);
}
