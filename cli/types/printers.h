/* The answers about DWARF, as text for people. */
#pragma once

#include "cli/answer.h"

answer_printer print_dwarf_summary, print_units, print_types, print_functions, print_variables;
answer_printer print_layout, print_layout_in_hex;
answer_printer print_type_diff, print_differing_types;
/* A line for each entry of `added`, `removed`, `changed` and `moved`. */
answer_printer print_member_changes;

/* A member or an enumerator, such as "int at 8, 4 bytes", or only "8". */
void put_part(const cJSON *part, bool place_only, struct buffer *out);
