/* A name's history across kernels. */
#pragma once

#include "inspector/history/plan.h"
#include "inspector/query.h"

/* The body is a struct history_plan, and then a struct history_kernel for each, in any order. */
query_handler query_history;
