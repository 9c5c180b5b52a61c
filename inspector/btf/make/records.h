/* A graph's types as BTF numbers them: a record for each, with every pointer and array just once.
 */
#pragma once

#include "inspector/btf/make/base_types.h"
#include "inspector/btf/make/symbols.h"

/* Ids count from 1 here, whatever the base; 0 is void. */
struct record {
	struct part part;
	uint32_t type; /* that it refers to */
	uint32_t first_field;
};

struct record_field {
	const struct part *part;
	uint32_t type;
};
DEFINE_ARRAY(record_field);

/* A zeroed struct is empty. It borrows from the graph. */
struct records {
	ARRAY_FIELDS(struct record); /* by id */
	struct record_field_array fields;
	uint32_t *node_ids;  /* by node; 0 for one that is left out */
	uint32_t index_type; /* of arrays */
};

/* Call records_fini() whether or not this succeeds. */
MUST_CHECK bool records_init(struct records *records, const struct type_graph *graph,
			     const struct btf_symbols *symbols, const struct base_types *base,
			     struct error *err);
void records_fini(struct records *records);
