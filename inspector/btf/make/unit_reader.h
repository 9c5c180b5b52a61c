/* Reads the types of a file's units in C into a graph. */
#pragma once

#include "inspector/btf/make/graph.h"
#include "inspector/derived_file.h"

struct unit_plan {
	const char *format;  /* that the graph is for, as warnings name it */
	walk_visitor *offer; /* gets functions and variables, and may add them to the graph */
	void *context;       /* for `offer` */
	bool offers_declared_variables; /* else it may get only definitions */
};

/* `dwarf` is the file's. What is left out is told in `note`. */
MUST_CHECK bool type_graph_read_units(struct type_graph *graph, const struct unit_plan *plan,
				      struct debug_file *file, Dwarf *dwarf,
				      struct derived_note *note, struct error *err);
