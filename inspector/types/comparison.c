#include "inspector/types/comparison.h"

#include <ctype.h>

#include "base/text.h"
#include "inspector/types/alignment.h"
#include "inspector/types/describe.h"
#include "inspector/types/spell.h"

static void flat_fini(struct flat_type *flat)
{
	ARRAY_FOREACH(each, &flat->parts) {
		free(each->name);
		free(each->type);
	}
	array_fini(&flat->parts);
	buffer_fini(&flat->target);
}

void comparison_fini(struct comparison *comparison)
{
	flat_fini(&comparison->from);
	flat_fini(&comparison->to);
	array_fini(&comparison->differences);
}

/* Copies `name` and `type`. */
static bool add_part(struct flat_type *flat, const char *name, const char *type,
		     struct type_part part, struct error *err)
{
	struct type_part *slot = array_extend(&flat->parts, 1);

	if (!slot)
		return fail_no_memory(err);
	*slot = part;
	slot->name = strdup(name);
	slot->type = type ? strdup(type) : NULL;
	return (slot->name && (slot->type || !type)) || fail_no_memory(err);
}

static bool flatten_record(struct unfolding *unfolding, Dwarf_Die *type, const char *prefix,
			   uint64_t base, struct flat_type *flat, struct error *err)
{
	SCOPED(record_fini) struct record record = { 0 };

	if (!unfolding_enter(unfolding, type, &record, err))
		return false;
	for (size_t i = 0; i < record.count; i++) {
		const struct record_field *field = &record.fields[i];
		AUTO_BUFFER struct buffer storage = { 0 };
		AUTO_BUFFER struct buffer path = { 0 };
		AUTO_BUFFER struct buffer text = { 0 };
		const char *name;
		Dwarf_Die inner;

		if (!field_name(unfolding->index, field, &storage, &name, err) ||
		    !field_inner_record(field, &inner, err) ||
		    !spell(&(struct speller){ unfolding->index }, field->type, NULL, &text, err))
			return false;
		buffer_append_text(&path, prefix);
		if (name || die_is_void(&inner)) {
			buffer_append_text(&path, name ?: "(anonymous)");
			if (!add_part(flat, buffer_text(&path), buffer_text(&text),
				      (struct type_part){ .field = *field, base }, err))
				return false;
			buffer_append_text(&path, strchr(buffer_text(&text), '[') ? "[0]." : ".");
		}
		if (!buffer_check(&path, err) ||
		    (!die_is_void(&inner) && !flatten_record(unfolding, &inner, buffer_text(&path),
							     base + field->offset, flat, err)))
			return false;
	}
	unfolding->depth--;
	return true;
}

static bool flatten_enum(Dwarf_Die *type, struct flat_type *flat, struct error *err)
{
	AUTO_ARRAY struct enumerator_array all = { 0 };
	uint64_t next = 0;

	if (!enumerators_read(type, &all, err))
		return false;
	ARRAY_FOREACH(each, &all) {
		struct type_part part = { .enumerator = *each };

		part.follows = part.enumerator.bits == next;
		next = part.enumerator.bits + 1;
		if (!add_part(flat, part.enumerator.name, NULL, part, err))
			return false;
	}
	return true;
}

static bool flatten(struct query *query, struct found_type found, struct flat_type *flat,
		    struct error *err)
{
	Dwarf_Die target;

	if (type_kind_of(&found.die) == TYPE_TYPEDEF &&
	    (!die_type(&found.die, &target, err) ||
	     !spell(&(struct speller){ found.index }, target, NULL, &flat->target, err)))
		return false;
	if (!type_lookup_resolved(query, &found, err) ||
	    !type_size(found.index, found.die, &flat->size, err))
		return false;
	flat->resolved = found;
	if (type_kind_of(&found.die) == TYPE_ENUM)
		return flatten_enum(&found.die, flat, err);
	return flatten_record(&(struct unfolding){ found.index }, &found.die, "", 0, flat, err);
}

/* The same for gcc's `long unsigned int` as for clang's `unsigned long`. */
static uint64_t hash_spelling(const char *text)
{
	uint64_t hash = 0, integer = 0;
	char word[256];

	for (size_t length; *text; text += length) {
		length = 0;
		while (text[length] == '_' || isalnum((uint8_t)text[length]))
			length++;
		length += !length;
		text_copy(word, sizeof word, text, length);
		if (*word == ' ' || text_equal(word, "int")) {
			integer |= *word != ' ';
		} else if (text_lists_word("long short unsigned __int128", word)) {
			integer = (integer + (hash_text(0, word) << 1)) | 1;
		} else {
			hash = hash_text(hash_number(hash, integer), word);
			integer = 0;
		}
	}
	return hash_number(hash, integer);
}

bool spelled_alike(const char *a, const char *b)
{
	return text_equal(a, b) || hash_spelling(a) == hash_spelling(b);
}

static struct difference compare_parts(const struct type_part *from, const struct type_part *to)
{
	const struct record_field *a = &from->field, *b = &to->field;
	bool differs[ASPECT_COUNT] = {
		[ASPECT_TYPE] = !spelled_alike(from->type ?: "", to->type ?: ""),
		/* The storage of a bit field changes as it moves. */
		[ASPECT_SIZE] =
			!(a->bit_size && b->bit_size) && a->sized && b->sized && a->size != b->size,
		[ASPECT_BIT_SIZE] = a->bit_size != b->bit_size,
		[ASPECT_OFFSET] = a->placed != b->placed ||
				  8 * from->base + a->bit_offset != 8 * to->base + b->bit_offset,
		[ASPECT_VALUE] = from->enumerator.bits != to->enumerator.bits ||
				 from->enumerator.negative != to->enumerator.negative,
	};
	struct difference difference = { VERDICT_CHANGED, 0, from, to };

	for (unsigned aspect = 0; aspect < ASPECT_COUNT; aspect++)
		difference.aspects |= (unsigned)differs[aspect] << aspect;
	if (difference.aspects == 1U << ASPECT_OFFSET ||
	    (difference.aspects == 1U << ASPECT_VALUE && from->follows && to->follows))
		difference.verdict = VERDICT_MOVED;
	return difference;
}

/* Parts of one name, such as anonymous ones, are matched in order. */
static bool key_of(struct key_map *uses, const struct type_part *part, uint64_t *key,
		   struct error *err)
{
	uint64_t name = hash_text(0, part->name);
	const uint64_t *known = key_map_find(uses, name);
	uint64_t earlier = known ? *known : 0;

	*key = hash_number(name, earlier);
	return key_map_put(uses, name, earlier + 1, err);
}

static bool match_parts(struct comparison *comparison, struct error *err)
{
	const struct flat_type *from = &comparison->from, *to = &comparison->to;
	AUTO_FREE bool *kept = calloc(from->parts.count + 1, sizeof *kept);
	SCOPED(key_map_fini) struct key_map positions = { 0 };
	SCOPED(key_map_fini) struct key_map from_uses = { 0 };
	SCOPED(key_map_fini) struct key_map to_uses = { 0 };
	struct difference_array *out = &comparison->differences;
	uint64_t key;

	if (!kept)
		return fail_no_memory(err);
	for (size_t i = 0; i < from->parts.count; i++)
		if (!key_of(&from_uses, &from->parts.items[i], &key, err) ||
		    !key_map_put(&positions, key, i, err))
			return false;
	ARRAY_FOREACH(each, &to->parts) {
		struct difference difference = { VERDICT_ADDED, .to = each };

		if (!key_of(&to_uses, difference.to, &key, err))
			return false;

		const uint64_t *position = key_map_find(&positions, key);
		if (position) {
			kept[*position] = true;
			difference = compare_parts(&from->parts.items[*position], difference.to);
		}
		if (!position || difference.aspects)
			array_push(out, difference);
	}
	for (size_t i = 0; i < from->parts.count; i++)
		if (!kept[i])
			array_push(out, (struct difference){ VERDICT_REMOVED, 0,
							     &from->parts.items[i] });
	return array_check(out, err);
}

bool comparison_init(struct comparison *comparison, struct query *query,
		     const struct found_type *from, const struct found_type *to, struct error *err)
{
	*comparison = (struct comparison){ 0 };
	if (!flatten(query, *from, &comparison->from, err) ||
	    !flatten(query, *to, &comparison->to, err) || !match_parts(comparison, err))
		return false;
	comparison->identical = !comparison->differences.count &&
				comparison->from.size == comparison->to.size &&
				spelled_alike(buffer_text(&comparison->from.target),
					      buffer_text(&comparison->to.target));
	return true;
}

bool type_digest(struct query *query, const struct found_type *type, uint64_t *digest,
		 struct error *err)
{
	SCOPED(flat_fini) struct flat_type flat = { 0 };
	uint64_t parts = 0;

	if (!flatten(query, *type, &flat, err))
		return false;
	/* A sum, as parts are matched in any order. */
	ARRAY_FOREACH(each, &flat.parts) {
		uint64_t hash = hash_text(hash_spelling(each->type ?: ""), each->name);

		hash = hash_number(hash, 8 * each->base + each->field.bit_offset);
		parts +=
			hash_number(hash_number(hash, each->field.bit_size), each->enumerator.bits);
	}
	*digest = hash_number(hash_number(hash_spelling(buffer_text(&flat.target)), flat.size),
			      parts);
	return true;
}

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[VERDICT_COUNT] = { "added", "removed", "changed", "moved" };

	return names[verdict];
}

const char *type_source_name(Dwarf_Die *die)
{
	uint64_t line;

	return text_base_name(die_source(die, &line) ?: "");
}

struct type_variant *type_counterpart(const struct type_variant *variant,
				      struct type_variants others)
{
	struct type_variant *best = NULL;
	Dwarf_Die die = variant->die;
	int best_score = -1;

	for (size_t i = 0; i < others.count; i++) {
		struct type_variant *other = &others.items[i];
		int score = others.count == 1
				    ? 0
				    : 2 * text_equal(type_source_name(&die),
						     type_source_name(&other->die)) +
					      (other->fingerprint == variant->fingerprint);
		if (score > best_score) {
			best = other;
			best_score = score;
		}
	}
	return best;
}

static void describe_part(const struct type_part *part, cJSON *entry, const char *key)
{
	cJSON *object = part ? cJSON_AddObjectToObject(entry, key) : NULL;

	if (!part) {
		cJSON_AddNullToObject(entry, key);
	} else if (part->type) {
		json_add_text(object, "type", part->type);
		describe_place(&part->field, part->base, object);
	} else {
		describe_value(&part->enumerator, object);
	}
}

void describe_differences(const struct difference_array *differences, cJSON *answer)
{
	static const char *const aspects[ASPECT_COUNT] = { "type", "size", "bit_size", "offset",
							   "value" };
	cJSON *lists[VERDICT_COUNT];

	for (enum verdict i = 0; i < VERDICT_COUNT; i++)
		lists[i] = cJSON_AddArrayToObject(answer, verdict_name(i));
	ARRAY_FOREACH(each, differences) {
		cJSON *entry = json_append_object(lists[each->verdict]);

		cJSON_AddStringToObject(entry, "name", (each->to ?: each->from)->name);
		describe_part(each->from, entry, "from");
		describe_part(each->to, entry, "to");

		cJSON *list = cJSON_AddArrayToObject(entry, "differences");
		for (unsigned aspect = 0; list && aspect < ASPECT_COUNT; aspect++)
			if (each->aspects & 1U << aspect)
				json_append_text(list, aspects[aspect]);
	}
}

static cJSON *add_reason(cJSON *answer, const char *aspect)
{
	cJSON *reason = cJSON_AddObjectToObject(answer, "reason");

	json_add_text(reason, "aspect", aspect);
	return reason;
}

bool describe_reason(const struct comparison *comparison, cJSON *answer, struct error *err)
{
	const struct flat_type *from = &comparison->from, *to = &comparison->to;
	struct alignment before = { 0 }, after = { 0 };
	cJSON *reason;

	if (!spelled_alike(buffer_text(&from->target), buffer_text(&to->target))) {
		reason = add_reason(answer, "type");
		json_add_text(reason, "from", buffer_text(&from->target));
		json_add_text(reason, "to", buffer_text(&to->target));
		return true;
	}
	if (comparison->identical || comparison->differences.count)
		return true;
	if (from->parts.count && from->parts.items->type &&
	    (!type_alignment(from->resolved.index, from->resolved.die, &before, err) ||
	     !type_alignment(to->resolved.index, to->resolved.die, &after, err)))
		return false;

	bool is_realigned = before.bytes != after.bytes;
	reason = add_reason(answer, is_realigned ? "alignment" : "size");
	describe_number(reason, "from", is_realigned ? before.bytes : from->size);
	describe_number(reason, "to", is_realigned ? after.bytes : to->size);
	return true;
}
