#pragma once

#include "cli/answer.h"

answer_printer print_history;
