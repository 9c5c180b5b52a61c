/* POST /symbolize and `relinfo symbolize`. */
#pragma once

#include "inspector/query.h"

/* The body is JSON: `modules`, `addresses`, and optionally `return_addresses`. */
query_handler query_symbolize;
