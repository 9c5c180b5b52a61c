/* The answers about SFrame data, as text for people. */
#pragma once

#include "cli/answer.h"

answer_printer print_sframe_summary, print_sframe_functions, print_sframe_uncovered;
