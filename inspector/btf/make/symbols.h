/* Chooses the functions and variables that BTF describes: those with symbols, and per-CPU ones. */
#pragma once

#include "inspector/btf/make/graph.h"
#include "inspector/debug_file.h"

#define PER_CPU_SECTION ".data..percpu"

struct per_cpu_variable {
	const char *name;
	uint32_t offset, size;
	uint32_t node; /* 0 unless the DWARF describes it */
};

/* A zeroed struct is empty. */
struct btf_symbols {
	ARRAY(struct per_cpu_variable) variables; /* by offset */
	struct uint32_array replaced; /* nodes of functions that are not to be written */

	/* The rest is private. */
	struct key_map functions;      /* by the hash of a name: its node, and two bits of fit */
	struct key_map entries;        /* hashes of a function's name and address */
	struct key_map variable_names; /* hashes */
	uint64_t per_cpu_address;
	bool has_table;
};

/* After debug_file_dwarf(). Call btf_symbols_fini() whether or not this succeeds. */
MUST_CHECK bool btf_symbols_init(struct btf_symbols *symbols, const struct debug_file *file,
				 struct error *err);
void btf_symbols_fini(struct btf_symbols *symbols);

/* These add the DIE to the graph if it is wanted. */
MUST_CHECK bool btf_symbols_offer_function(struct btf_symbols *symbols, Dwarf_Die *die,
					   struct type_graph *graph, struct error *err);
MUST_CHECK bool btf_symbols_offer_variable(struct btf_symbols *symbols, Dwarf_Die *die,
					   struct type_graph *graph, struct error *err);
