/* POST /oops and `relinfo oops`. */
#pragma once

#include "inspector/query.h"

/* The body is a kernel log. The parameters, all optional, are `release`, `kernel` and `arch`. */
query_handler query_oops;
