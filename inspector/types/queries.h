/* The questions about a file's DWARF. server/openapi/type.json describes each. */
#pragma once

#include "inspector/query.h"

query_handler query_dwarf_summary, query_units, query_types, query_functions, query_variables;
query_handler query_type, query_members, query_diff;
