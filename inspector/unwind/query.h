#pragma once

#include "inspector/query.h"

/* The frames of one stack. The body is JSON: `modules`, `registers` and `stack`. */
query_handler query_unwind;
