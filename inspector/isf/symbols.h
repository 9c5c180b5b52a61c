/* The symbols of a table: one for each name in .symtab, with the type that the DWARF gives it. */
#pragma once

#include "inspector/btf/make/graph.h"
#include "inspector/dwarf/location.h"
#include "inspector/dwarf/units.h"

struct isf_symbol {
	const char *name; /* in the file; only its first `length` bytes count */
	size_t length;
	uint64_t address, size;
	uint8_t rank; /* of those with one name, the last of the highest is kept */
	bool is_function, may_be_extern;
};

/* Set `graph` and `locator.file`, and zero the rest. It must not be moved. */
struct isf_symbols {
	struct type_graph *graph;
	struct locator locator;
	ARRAY(struct isf_symbol) list;

	/* The rest is private. The last two lead to a variable's node, or to 0 until it is met. */
	struct key_map positions;   /* in `list`, by the hash of a name */
	struct key_map definitions; /* by the hash of a name and an address */
	struct key_map externs;     /* by the hash of a name */
};

void isf_symbols_fini(struct isf_symbols *symbols);

MUST_CHECK bool isf_symbols_read(struct isf_symbols *symbols, const struct elf_image *image,
				 struct error *err);

/* After isf_symbols_read(): adds a variable to the graph if it describes a symbol. */
walk_visitor isf_symbols_offer;

/* The node of the variable that describes it, or 0. */
uint32_t isf_symbols_node(const struct isf_symbols *symbols, const struct isf_symbol *symbol);
