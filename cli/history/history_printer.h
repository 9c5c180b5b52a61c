/* Prints a history for people. */
#pragma once

#include "cli/answer.h"

answer_printer print_history;
