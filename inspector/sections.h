/* A file's section table. */
#pragma once

#include "inspector/query.h"

/* Parameters: build_id, role, limit, cursor. */
query_handler query_sections;
