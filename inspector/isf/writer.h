/* Writes a table as JSON, in Volatility's Intermediate Symbol Format 6.2.0. */
#pragma once

#include "inspector/isf/symbols.h"
#include "inspector/isf/type_names.h"

struct isf_table {
	const struct identity *identity;
	const struct type_names *names;
	const struct isf_symbols *symbols;
	const char *banner; /* or NULL */
};

/* `out` is empty. */
MUST_CHECK bool isf_write(const struct isf_table *table, struct buffer *out, struct error *err);
