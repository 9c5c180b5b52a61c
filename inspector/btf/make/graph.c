#include "inspector/btf/make/graph.h"

/* A node as one unit has it. */
struct copy {
	Dwarf_Die die;
	uint32_t shape; /* 0 for a declaration, and until it is read */
	uint32_t first_link;
	uint32_t node; /* 0 until it is merged */
};

void type_graph_fini(struct type_graph *graph)
{
	shape_reader_fini(&graph->reader);
	array_fini(&graph->parts);
	ARRAY_FOREACH(shape, &graph->shapes)
		free(shape->names);
	array_fini(&graph->shapes);
	array_fini(&graph->nodes);
	array_fini(&graph->links);
	key_map_fini(&graph->shape_numbers);
	key_map_fini(&graph->fingerprints);
	array_fini(&graph->copies);
	key_map_fini(&graph->copy_numbers);
	array_fini(&graph->copy_links);
	array_fini(&graph->trial);
}

static bool find_copy(struct type_graph *graph, const Dwarf_Die *die, uint32_t *number,
		      struct error *err)
{
	const uint64_t *known = key_map_find(&graph->copy_numbers, die_key(die));

	*number = (uint32_t)(known ? *known : graph->copies.count);
	return known || (key_map_put(&graph->copy_numbers, die_key(die), *number, err) &&
			 array_add(&graph->copies, err, (struct copy){ *die }));
}

bool type_graph_add(struct type_graph *graph, Dwarf_Die *die, struct error *err)
{
	return find_copy(graph, die, &(uint32_t){ 0 }, err);
}

/* Returns the block that the parts then point into, or NULL. */
static char *copy_names(struct part_array *parts)
{
	size_t size = 1;

	ARRAY_FOREACH(part, parts)
		size += part->name ? strlen(part->name) + 1 : 0;

	char *names = malloc(size), *next = names;
	ARRAY_FOREACH(part, parts)
		if (names && part->name) {
			size_t length = strlen(part->name) + 1;

			part->name = memcpy(next, part->name, length);
			next += length;
		}
	return names;
}

/* Keeps the shape that the reader has. */
static bool add_shape(struct type_graph *graph, uint32_t *shape, struct error *err)
{
	struct shape_reader *reader = &graph->reader;
	struct graph_shape *added = array_extend(&graph->shapes, 1);

	if (!added)
		return fail_no_memory(err);
	*added = (struct graph_shape){ copy_names(&reader->parts), (uint32_t)graph->parts.count,
				       (uint32_t)reader->targets.count };
	if (!added->names)
		return fail_no_memory(err);
	if (graph->parts.count + reader->parts.count > INT32_MAX)
		return fail(err, ERR_LIMIT, "it has more types than BTF can hold");
	if (reader->is_incomplete && !graph->incomplete_count++)
		graph->first_incomplete = reader->parts.items->name;
	array_append_bytes(&graph->parts, array_bytes(&reader->parts));
	*shape = (uint32_t)graph->shapes.count;
	return array_check(&graph->parts, err);
}

static bool find_shape(struct type_graph *graph, uint32_t *shape, struct error *err)
{
	uint64_t hash = 1;

	ARRAY_FOREACH(part, &graph->reader.parts)
		hash = part_hash(hash, part);

	const uint64_t *known = key_map_find(&graph->shape_numbers, hash);
	if (known && graph->shapes.items[*known - 1].link_count == graph->reader.targets.count) {
		*shape = (uint32_t)*known;
		return true;
	}
	return add_shape(graph, shape, err) &&
	       key_map_put(&graph->shape_numbers, hash, *shape, err);
}

/* To the targets that the reader has. */
static bool link_copy(struct type_graph *graph, size_t number, uint32_t shape, struct error *err)
{
	graph->copies.items[number].shape = shape;
	graph->copies.items[number].first_link = (uint32_t)graph->copy_links.count;
	ARRAY_FOREACH(target, &graph->reader.targets) {
		uint32_t linked;

		if (!find_copy(graph, target, &linked, err) ||
		    !array_add(&graph->copy_links, err, linked))
			return false;
	}
	return graph->copy_links.count <= INT32_MAX ||
	       fail(err, ERR_LIMIT, "it has more types than BTF can hold");
}

static bool read_shape(struct type_graph *graph, Dwarf_Die *die, uint32_t *shape, struct error *err)
{
	int tag = die_tag(die);

	*shape = 0;
	graph->reader.targets.count = 0;
	return (tag != DW_TAG_typedef && tag != DW_TAG_base_type &&
		(die_flag(die, DW_AT_declaration) || dwarf_hasattr(die, DW_AT_signature))) ||
	       (shape_read(&graph->reader, die, err) && find_shape(graph, shape, err));
}

static bool have_same_targets(const struct shape_reader *reader, const struct quick_unit *unit)
{
	bool same = reader->targets.count == unit->targets.count;

	for (size_t i = 0; same && i < unit->targets.count; i++)
		same = reader->targets.items[i].addr ==
		       quick_unit_die(unit, unit->targets.items[i]).addr;
	return same;
}

static bool read_copy(struct type_graph *graph, struct quick_unit *unit, size_t number,
		      struct error *err)
{
	struct shape_reader *reader = &graph->reader;
	Dwarf_Die die = graph->copies.items[number].die;

	if (graph->copies.items[number].shape)
		return true;

	uint64_t fingerprint = quick_unit_fingerprint(unit, &die);
	const uint64_t *known =
		fingerprint ? key_map_find(&graph->fingerprints, fingerprint) : NULL;
	uint32_t shape = known ? (uint32_t)*known : 0;

	if (known &&
	    (shape ? graph->shapes.items[shape - 1].link_count : 0) == unit->targets.count) {
		reader->targets.count = 0;
		ARRAY_FOREACH(offset, &unit->targets)
			array_push(&reader->targets, quick_unit_die(unit, *offset));
		return array_check(&reader->targets, err) && link_copy(graph, number, shape, err);
	}
	return read_shape(graph, &die, &shape, err) && link_copy(graph, number, shape, err) &&
	       (!fingerprint || !have_same_targets(reader, unit) ||
		key_map_put(&graph->fingerprints, fingerprint, shape, err));
}

/* Its links are open. */
static bool add_node(struct type_graph *graph, struct copy *copy, struct error *err)
{
	struct graph_node node = { copy->shape, (uint32_t)graph->links.count };

	if (graph->nodes.count == BTF_MAX_TYPE || graph->links.count > INT32_MAX)
		return fail(err, ERR_LIMIT, "it has more types than BTF can hold");
	for (uint32_t i = 0; i < graph->shapes.items[copy->shape - 1].link_count; i++)
		array_push(&graph->links, 0);
	copy->node = (uint32_t)graph->nodes.count + 1;
	return array_check(&graph->links, err) && array_add(&graph->nodes, err, node);
}

bool type_graph_add_symbol(struct type_graph *graph, Dwarf_Die *die, const char *name,
			   uint32_t *node, struct error *err)
{
	size_t number = graph->copies.count;
	uint32_t shape;

	if (!shape_read(&graph->reader, die, err))
		return false;
	graph->reader.parts.items->name = name;
	if (!add_shape(graph, &shape, err) ||
	    !array_add(&graph->copies, err, (struct copy){ *die }) ||
	    !link_copy(graph, number, shape, err) ||
	    !add_node(graph, &graph->copies.items[number], err))
		return false;
	*node = graph->copies.items[number].node;
	return true;
}

/* Whether the links of a copy agree with its node's, if the copies that it adds to the trial do. */
static bool links_agree(struct type_graph *graph, const struct copy *copy)
{
	uint32_t first_link = graph->nodes.items[copy->node - 1].first_link;
	uint32_t count = graph->shapes.items[copy->shape - 1].link_count;

	for (uint32_t i = 0; i < count; i++) {
		uint32_t number = graph->copy_links.items[copy->first_link + i];
		uint32_t node = graph->links.items[first_link + i];
		struct copy *target = &graph->copies.items[number];

		if (!node || !target->shape || target->node == node)
			continue;
		if (target->node || target->shape != graph->nodes.items[node - 1].shape)
			return false;
		target->node = node;
		array_push(&graph->trial, number);
	}
	return true;
}

/* Supposes that the copy is the node, and keeps all that follows unless that is contradicted. */
static bool try_node(struct type_graph *graph, uint32_t number, uint32_t node)
{
	struct copy *copies = graph->copies.items;
	bool agrees = true;

	copies[number].node = node;
	graph->trial.count = 0;
	array_push(&graph->trial, number);
	for (size_t i = 0; agrees && i < graph->trial.count; i++)
		agrees = links_agree(graph, &copies[graph->trial.items[i]]);
	if (agrees)
		return true;
	graph->reader.steps_left -= (int64_t)graph->trial.count;
	ARRAY_FOREACH(each, &graph->trial)
		copies[*each].node = 0;
	return false;
}

static void offer_node(struct type_graph *graph, uint32_t node)
{
	struct graph_shape *shape = &graph->shapes.items[graph->nodes.items[node - 1].shape - 1];

	*(shape->last_node ? &graph->nodes.items[shape->last_node - 1].next : &shape->first_node) =
		node;
	shape->last_node = node;
}

static bool merge_copy(struct type_graph *graph, uint32_t number, struct error *err)
{
	struct copy *copy = &graph->copies.items[number];

	if (!copy->shape || copy->node)
		return true;

	const struct graph_shape *shape = &graph->shapes.items[copy->shape - 1];
	for (uint32_t node = shape->first_node; node; node = graph->nodes.items[node - 1].next) {
		if (try_node(graph, number, node))
			return array_check(&graph->trial, err);
		if (graph->reader.steps_left < 0)
			return fail(err, ERR_LIMIT, "its types are too tangled to be put as BTF");
	}
	if (!add_node(graph, copy, err))
		return false;
	/* Any other would agree with everything for now, as its links are still open. */
	if (!shape->link_count)
		offer_node(graph, copy->node);
	return true;
}

static void fill_links(struct type_graph *graph, const struct copy *copy)
{
	uint32_t first_link = graph->nodes.items[copy->node - 1].first_link;

	for (uint32_t i = 0; i < graph->shapes.items[copy->shape - 1].link_count; i++) {
		uint32_t *link = &graph->links.items[first_link + i];

		if (!*link)
			*link = graph->copies.items[graph->copy_links.items[copy->first_link + i]]
					.node;
	}
}

/* Where units share DIEs, as after dwz or link-time optimisation, each is still read only once. */
static void forget_copies_of_one_unit(struct type_graph *graph)
{
	bool is_shared = graph->merged;

	ARRAY_FOREACH(copy, &graph->copies)
		if (is_shared || (is_shared = copy->die.cu != graph->copies.items->die.cu))
			break;
	graph->merged = is_shared ? graph->copies.count : 0;
	if (is_shared)
		return;
	graph->copies.count = graph->copy_links.count = 0;
	key_map_fini(&graph->copy_numbers);
}

bool type_graph_merge(struct type_graph *graph, struct quick_unit *unit, struct error *err)
{
	for (size_t i = graph->merged; i < graph->copies.count; i++)
		if (!read_copy(graph, unit, i, err))
			return false;

	size_t old_nodes = graph->nodes.count;
	for (size_t i = graph->merged; i < graph->copies.count; i++)
		if (!merge_copy(graph, (uint32_t)i, err))
			return false;
	for (size_t i = graph->merged; i < graph->copies.count; i++) {
		const struct copy *copy = &graph->copies.items[i];

		if (!copy->node)
			continue;
		graph->nodes.items[copy->node - 1].copy_count++;
		fill_links(graph, copy);
	}
	for (uint32_t node = (uint32_t)old_nodes + 1; node <= graph->nodes.count; node++)
		if (type_graph_shape(graph, node)->link_count)
			offer_node(graph, node);
	forget_copies_of_one_unit(graph);
	return true;
}
