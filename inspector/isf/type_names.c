#include "inspector/isf/type_names.h"

/* A size of 0 is that of a pointer. Plugins spell some as gcc does, and some as clang does. */
static const struct integer {
	const char *name;
	uint8_t size;
	bool is_signed;
} integers[] = {
	{ "signed char", 1, true },
	{ "unsigned char", 1 },
	{ "short int", 2, true },
	{ "short unsigned int", 2 },
	{ "int", 4, true },
	{ "unsigned int", 4 },
	{ "long long int", 8, true },
	{ "long long unsigned int", 8 },
	{ "__int128", 16, true },
	{ "__int128 unsigned", 16 },
	{ "short", 2, true },
	{ "unsigned short", 2 },
	{ "long long", 8, true },
	{ "unsigned long long", 8 },
	{ "long int", 0, true },
	{ "long unsigned int" },
	{ "long", 0, true },
	{ "unsigned long" },
	{ "pointer" },
};

const char *integer_name(uint64_t size, bool is_signed)
{
	return integers[2 * __builtin_ctzll(size) + !is_signed].name;
}

void type_names_fini(struct type_names *names)
{
	array_fini(&names->types);
	free(names->layouts);
	key_map_fini(&names->positions);
}

static const struct record *record_of(const struct type_names *names, uint32_t id)
{
	return id ? &names->records->items[id - 1] : NULL;
}

static bool is_struct_or_union(const struct record *record)
{
	return record &&
	       (record->part.kind == BTF_KIND_STRUCT || record->part.kind == BTF_KIND_UNION);
}

static bool is_seen_through(const struct type_names *names, const struct record *record)
{
	uint8_t kind = record->part.kind;

	return kind == BTF_KIND_TYPEDEF ? !is_struct_or_union(record_of(names, record->type))
					: kind == BTF_KIND_CONST || kind == BTF_KIND_VOLATILE ||
						  kind == BTF_KIND_RESTRICT ||
						  kind == BTF_KIND_TYPE_TAG || kind == BTF_KIND_VAR;
}

const struct record *type_names_peel(const struct type_names *names, uint32_t id)
{
	const struct record *record = record_of(names, id);

	while (record && is_seen_through(names, record))
		record = record_of(names, record->type);
	return record;
}

static uint64_t hash_type(struct type_names *names, uint32_t id, bool by_value, unsigned depth);

/* It leaves out the record's own name, so that a typedef and its struct are alike. */
static uint64_t hash_layout(struct type_names *names, uint32_t id, unsigned depth)
{
	const struct record *record = record_of(names, id);
	struct part unnamed = record->part;

	if (names->layouts[id])
		return names->layouts[id];
	if (unnamed.kind == BTF_KIND_TYPEDEF)
		return names->layouts[id] = hash_layout(names, record->type, depth);
	unnamed.name = NULL;
	unnamed.tag_count = 0;

	uint64_t hash = part_hash(0, &unnamed);
	for (uint32_t i = 0; i < unnamed.field_count; i++) {
		const struct record_field *field =
			&names->records->fields.items[record->first_field + i];
		uint64_t type = hash_type(names, field->type, true, depth + 1);

		if (!type)
			return 0;
		hash = part_hash(hash_number(hash, type), field->part);
	}
	return names->layouts[id] = hash;
}

/* 0 if the chain is too long, as when it is a circle. */
static uint64_t hash_type(struct type_names *names, uint32_t id, bool by_value, unsigned depth)
{
	const struct record *record;
	uint64_t hash = 1;

	for (; (record = record_of(names, id)); id = record->type) {
		const struct part *part = &record->part;

		if (++depth > TYPE_CHAIN_MAX)
			return 0;
		if (is_seen_through(names, record))
			continue;
		if (part->kind == BTF_KIND_PTR || part->kind == BTF_KIND_ARRAY) {
			by_value &= part->kind == BTF_KIND_ARRAY;
			hash = part_hash(hash, part);
			continue;
		}
		if (part->kind == BTF_KIND_FUNC_PROTO)
			return hash_number(hash, part->kind);

		uint64_t layout = by_value || !part->name ? hash_layout(names, id, depth) : 1;
		return layout ? hash_text(hash_number(hash, layout), part->name) : 0;
	}
	return hash;
}

static uint64_t key_of(const struct named_type *type)
{
	return hash_text(hash_number(type->layout, type->section), type->name);
}

/* False for a record that defines no type. */
static bool describe(const struct type_names *names, const struct record *record,
		     struct named_type *type)
{
	const struct record *body =
		record->part.kind == BTF_KIND_TYPEDEF ? record_of(names, record->type) : record;
	uint8_t kind = record->part.kind;

	if (!is_struct_or_union(body) && kind != BTF_KIND_ENUM && kind != BTF_KIND_INT &&
	    kind != BTF_KIND_FLOAT)
		return false;
	*type = (struct named_type){
		.section = kind == BTF_KIND_ENUM      ? ENUMS
			   : is_struct_or_union(body) ? USER_TYPES
						      : BASE_TYPES,
		.name = record->part.name,
		.layout = names->layouts[record - names->records->items + 1],
		.part = body->part,
		.first_field = body->first_field,
	};
	return true;
}

const struct named_type *type_names_find(const struct type_names *names,
					 const struct record *record)
{
	struct named_type wanted;

	return record && describe(names, record, &wanted)
		       ? &names->types.items[*key_map_find(&names->positions, key_of(&wanted))]
		       : NULL;
}

static bool add(struct type_names *names, struct named_type type, struct error *err)
{
	const uint64_t *known = key_map_find(&names->positions, key_of(&type));

	if (known) {
		names->types.items[*known].uses += type.uses;
		return true;
	}
	type.number = (uint32_t)names->types.count;
	return key_map_put(&names->positions, key_of(&type), type.number, err) &&
	       array_add(&names->types, err, type);
}

/* No type of the file can take the name of one of these. */
static bool add_standard(struct type_names *names, const char *name, struct part part,
			 struct error *err)
{
	return add(names,
		   (struct named_type){ BASE_TYPES, name, part_hash(0, &part), part,
					.uses = UINT64_MAX / 2 },
		   err);
}

static bool add_records(struct type_names *names, const struct type_graph *graph, struct error *err)
{
	const struct records *records = names->records;
	AUTO_FREE uint32_t *uses = calloc(records->count + 1, sizeof *uses);

	if (!uses)
		return fail_no_memory(err);
	for (uint32_t node = 1; node <= graph->nodes.count; node++)
		uses[records->node_ids[node]] = graph->nodes.items[node - 1].copy_count;
	for (uint32_t id = 1; id <= records->count; id++) {
		const struct record *record = record_of(names, id);
		struct named_type type;

		if (!hash_type(names, id, true, 0))
			return fail(err, ERR_BAD_INPUT,
				    "the type of %.100s holds itself, or nests too deeply",
				    record->part.name ?: "something anonymous");
		if (!describe(names, record, &type))
			continue;
		type.uses = uses[id];
		if (!add(names, type, err))
			return false;
	}
	return true;
}

static int by_name(const struct named_type *a, const struct named_type *b)
{
	return (int)a->section - (int)b->section ?: strcmp(a->name ?: "", b->name ?: "");
}

static int by_name_and_use(const void *left, const void *right)
{
	const struct named_type *a = left, *b = right;

	return by_name(a, b) ?: COMPARE(b->uses, a->uses) ?: COMPARE(a->number, b->number);
}

bool type_names_init(struct type_names *names, const struct type_graph *graph,
		     const struct records *records, unsigned pointer_size, struct error *err)
{
	names->records = records;
	names->layouts = calloc(records->count + 1, sizeof *names->layouts);
	if (!names->layouts)
		return fail_no_memory(err);
	for (const struct integer *each = integers; each < integers + COUNT_OF(integers); each++)
		if (!add_standard(names, each->name,
				  (struct part){ .value = each->size ?: pointer_size,
						 .kind = BTF_KIND_INT,
						 .detail = each->is_signed ? BTF_INT_SIGNED : 0 },
				  err))
			return false;
	if (!add_standard(names, "void", (struct part){ .kind = BTF_KIND_UNKN }, err) ||
	    !add_records(names, graph, err))
		return false;
	array_sort(&names->types, by_name_and_use);
	ARRAY_FOREACH(type, &names->types) {
		size_t position = (size_t)(type - names->types.items);

		type->rank = position && !by_name(type - 1, type) ? type[-1].rank + 1 : 0;
		if (!key_map_put(&names->positions, key_of(type), position, err))
			return false;
	}
	return true;
}
