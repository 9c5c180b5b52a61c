/* The question about a file's BTF ids. */
#pragma once

#include "inspector/query.h"

/* The lists and sets of .BTF_ids. Parameters: build_id, kernel, limit, cursor. */
query_handler query_btf_ids;
