/* The answers about DWARF, as text for people. */
#pragma once

#include "cli/answer.h"

answer_printer print_dwarf_summary, print_units, print_types, print_functions, print_variables;
answer_printer print_layout, print_layout_in_hex;
answer_printer print_type_diff, print_differing_types;
