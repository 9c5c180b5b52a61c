/*
 * The types of a file's units, merged as each unit is read, so that only one copy is ever held.
 *
 * Two nodes are one if they have one shape and their links lead to nodes that are one, or to a mere
 * declaration. A link that only ever led to declarations stays open; a later unit may fill it in.
 */
#pragma once

#include "inspector/btf/make/quick_unit.h"
#include "inspector/btf/make/shape.h"

/* Shapes and nodes are numbered from 1. */
struct graph_shape {
	char *names; /* owned: those of its parts, so that they keep no page of the file in memory
		      */
	uint32_t first_part, link_count;
	uint32_t first_node, last_node; /* of those that a copy may be merged with */
};

struct graph_node {
	uint32_t shape, first_link;
	uint32_t next;       /* of the same shape */
	uint32_t copy_count; /* of the DIEs that were merged into it */
};

/* Set `reader.steps_left`, and zero the rest. */
struct type_graph {
	struct shape_reader reader;
	struct part_array parts;
	ARRAY(struct graph_shape) shapes;
	ARRAY(struct graph_node) nodes;
	struct uint32_array links; /* each is a node, or 0 if it is open */
	size_t incomplete_count;   /* of shapes; see struct shape_reader */
	const char *first_incomplete;

	/* The rest is private. */
	struct key_map shape_numbers; /* by the hash of its parts */
	struct key_map fingerprints;  /* the same by fingerprint; 0 for a declaration */
	ARRAY(struct copy) copies;
	struct key_map copy_numbers; /* by die_key() */
	struct uint32_array copy_links, trial;
	size_t merged; /* of `copies` */
};

void type_graph_fini(struct type_graph *graph);

static inline const struct graph_shape *type_graph_shape(const struct type_graph *graph,
							 uint32_t node)
{
	return &graph->shapes.items[graph->nodes.items[node - 1].shape - 1];
}

/* The first part of a node's shape. */
static inline const struct part *type_graph_parts(const struct type_graph *graph, uint32_t node)
{
	return &graph->parts.items[type_graph_shape(graph, node)->first_part];
}

/* Adds a DIE that is a node, and in time all that it leads to. */
MUST_CHECK bool type_graph_add(struct type_graph *graph, Dwarf_Die *die, struct error *err);

/* The same for a function or a variable, which is never merged. It gets `name`. */
MUST_CHECK bool type_graph_add_symbol(struct type_graph *graph, Dwarf_Die *die, const char *name,
				      uint32_t *node, struct error *err);

/* Merges what has been added. Do it after each unit, which `unit` has open if it can. */
MUST_CHECK bool type_graph_merge(struct type_graph *graph, struct quick_unit *unit,
				 struct error *err);
