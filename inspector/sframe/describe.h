/* SFrame functions and rows as JSON. */
#pragma once

#include "inspector/addresses/symbol_table.h"
#include "inspector/sframe/sframe.h"

/* A file's functions, with the names that its symbols give them. It owns nothing. */
struct named_sframe {
	const struct debug_file *holder;
	const struct sframe *sframe;
	const struct symbol_table *symbols;
};

/* The symbol that starts where the function does, or NULL. */
const char *sframe_name(const struct named_sframe *file, const struct sframe_place *place);

void sframe_describe_function(const struct named_sframe *file, const struct sframe_place *place,
			      bool with_rows, cJSON *item);
void sframe_describe_row(const struct sframe_abi *abi, const struct sframe_row *row, cJSON *item);

/* Describes a function that SFrame does not. */
void sframe_describe_gap(const struct named_sframe *file, const struct function_symbol *symbol,
			 cJSON *item);
