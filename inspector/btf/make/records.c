#include "inspector/btf/make/records.h"

struct builder {
	struct records *records;
	const struct type_graph *graph;
	const struct base_types *base;
	struct key_map definitions; /* by kind and name: the node, or 0 if there are several */
	struct key_map ids;         /* by the hash of a record that is no node */
	struct record_field_array open_fields; /* of the records that are being read */
	const struct part *next_part;
	const uint32_t *next_link;
	struct error *err;
};

static bool read_type(struct builder *builder, uint32_t *id);

void records_fini(struct records *records)
{
	free(records->items);
	array_fini(&records->fields);
	free(records->node_ids);
}

static void builder_fini(struct builder *builder)
{
	key_map_fini(&builder->definitions);
	key_map_fini(&builder->ids);
	array_fini(&builder->open_fields);
}

static uint64_t hash_record(const struct builder *builder, const struct record *record)
{
	uint64_t hash = part_hash(record->type, &record->part);

	for (uint32_t i = 0; i < record->part.field_count; i++) {
		const struct record_field *field =
			&builder->records->fields.items[record->first_field + i];

		hash = part_hash(hash_number(hash, field->type), field->part);
	}
	return hash;
}

/* libbpf takes two graphs for equal only if each shares the types that the other does. */
static bool intern(struct builder *builder, struct record record, uint32_t *id)
{
	struct records *records = builder->records;
	uint64_t hash = hash_record(builder, &record);
	const uint64_t *known = key_map_find(&builder->ids, hash);

	if (known) {
		records->fields.count -= record.part.field_count;
		*id = (uint32_t)*known;
		return true;
	}
	if (records->count >= BTF_MAX_TYPE)
		return fail(builder->err, ERR_LIMIT, "it has more types than BTF can hold");
	*id = (uint32_t)records->count + 1;
	return array_add(records, builder->err, record) &&
	       key_map_put(&builder->ids, hash, *id, builder->err);
}

/* An open link is taken to mean the only definition of its name, as in libbpf. */
static bool read_link(struct builder *builder, const struct part *link, uint32_t *id)
{
	uint32_t node = *builder->next_link++;
	const uint64_t *only =
		node ? NULL
		     : key_map_find(&builder->definitions, btf_hash_name(link->detail, link->name));

	if (only && *only &&
	    !base_types_define_otherwise(builder->base,
					 type_graph_parts(builder->graph, (uint32_t)*only)))
		node = (uint32_t)*only;
	*id = builder->records->node_ids[node];
	if (node)
		return true;

	struct part declared = { link->name, .kind = BTF_KIND_FWD,
				 .detail = link->detail == BTF_KIND_UNION };
	if (link->detail == BTF_KIND_ENUM)
		declared = (struct part){ link->name, sizeof(int), .kind = BTF_KIND_ENUM };
	return intern(builder, (struct record){ declared }, id);
}

/* Its fields become the last of all. */
static bool read_record(struct builder *builder, struct record *record)
{
	struct record_field_array *open = &builder->open_fields, *all = &builder->records->fields;

	*record = (struct record){ *builder->next_part++ };
	if (part_refers_to_type(&record->part) && !read_type(builder, &record->type))
		return false;
	for (uint32_t i = 0; i < record->part.field_count; i++) {
		struct record_field field = { builder->next_part++ };

		if ((record->part.kind != BTF_KIND_ENUM && !read_type(builder, &field.type)) ||
		    !array_add(open, builder->err, field))
			return false;
	}
	record->first_field = (uint32_t)all->count;
	open->count -= record->part.field_count;
	for (uint32_t i = 0; open->items && i < record->part.field_count; i++)
		array_push(all, open->items[open->count + i]);
	return array_check(all, builder->err);
}

static bool read_tags(struct builder *builder, uint32_t count, uint32_t tagged)
{
	for (uint32_t id; count; count--)
		if (!intern(builder, (struct record){ *builder->next_part++, tagged }, &id))
			return false;
	return true;
}

static bool read_type(struct builder *builder, uint32_t *id)
{
	const struct part *first = builder->next_part;
	struct record record;

	*id = 0;
	if (first->kind == BTF_KIND_UNKN || first->kind == PART_LINK) {
		builder->next_part++;
		return first->kind == BTF_KIND_UNKN || read_link(builder, first, id);
	}
	return read_record(builder, &record) && intern(builder, record, id) &&
	       read_tags(builder, first->tag_count, *id);
}

static bool read_node(struct builder *builder, uint32_t node)
{
	const struct type_graph *graph = builder->graph;
	uint32_t id = builder->records->node_ids[node];
	struct record record;

	builder->next_part = type_graph_parts(graph, node);
	if (type_graph_shape(graph, node)->link_count)
		builder->next_link = &graph->links.items[graph->nodes.items[node - 1].first_link];
	if (!read_record(builder, &record))
		return false;
	builder->records->items[id - 1] = record;
	return read_tags(builder, record.part.tag_count, id);
}

static bool number_node(struct builder *builder, uint32_t node)
{
	const struct part *part = type_graph_parts(builder->graph, node);
	struct records *records = builder->records;
	uint64_t name = btf_hash_name(part->kind, part->name);

	if (!array_add(records, builder->err, (struct record){ 0 }))
		return false;
	records->node_ids[node] = (uint32_t)records->count;
	return !part->name ||
	       (part->kind != BTF_KIND_STRUCT && part->kind != BTF_KIND_UNION &&
		part->kind != BTF_KIND_ENUM) ||
	       key_map_put(&builder->definitions, name,
			   key_map_find(&builder->definitions, name) ? 0 : node, builder->err);
}

static bool find_index_type(struct builder *builder)
{
	static const struct part plain_int = { "int", 4, .kind = BTF_KIND_INT,
					       .detail = BTF_INT_SIGNED };
	struct records *records = builder->records;

	for (uint32_t id = 1; id <= records->count; id++) {
		const struct part *part = &records->items[id - 1].part;

		if (part->kind == BTF_KIND_INT && part_hash(0, part) == part_hash(0, &plain_int)) {
			records->index_type = id;
			return true;
		}
	}
	return intern(builder, (struct record){ plain_int }, &records->index_type);
}

bool records_init(struct records *records, const struct type_graph *graph,
		  const struct btf_symbols *symbols, const struct base_types *base,
		  struct error *err)
{
	SCOPED(builder_fini) struct builder builder = { records, graph, base, .err = err };
	AUTO_FREE bool *is_replaced = calloc(graph->nodes.count + 1, sizeof *is_replaced);

	records->node_ids = calloc(graph->nodes.count + 1, sizeof *records->node_ids);
	if (!is_replaced || !records->node_ids)
		return fail_no_memory(err);
	ARRAY_FOREACH(node, &symbols->replaced)
		is_replaced[*node] = true;
	for (uint32_t node = 1; node <= graph->nodes.count; node++)
		if (!is_replaced[node] && !number_node(&builder, node))
			return false;
	for (uint32_t node = 1; node <= graph->nodes.count; node++)
		if (!is_replaced[node] && !read_node(&builder, node))
			return false;
	return find_index_type(&builder);
}
