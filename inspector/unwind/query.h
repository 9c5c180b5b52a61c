/* The questions that unwind a stack. */
#pragma once

#include "inspector/query.h"

/* The frames of one stack. The body is JSON, with the fields of sample.h. */
query_handler query_unwind;

/* How to unwind from places in a kernel's code. The body is JSON: `modules`, `pcs` and `returns`.
 */
query_handler query_unwind_rules;
