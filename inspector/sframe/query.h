/* The questions about SFrame data. Each takes the parameter build_id. */
#pragma once

#include "inspector/query.h"

/* The summary. Parameters: address, section. */
query_handler query_sframe;

/* Parameters: rows, q, index, sort, limit, cursor. */
query_handler query_sframe_functions;

/* The function symbols that are not described. Parameters: limit, cursor. */
query_handler query_sframe_uncovered;
