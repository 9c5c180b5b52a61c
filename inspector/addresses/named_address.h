/* An item of `addresses` that is written as faddr2line takes it: `function+0x30/0x70 [module]`. */
#pragma once

#include "inspector/addresses/function_match.h"
#include "inspector/addresses/space.h"

struct named_address {
	struct printed_symbol symbol;
	char module[256]; /* empty for any */
};

/* The size and the module are optional, and a number without 0x is decimal. Else ERR_BAD_REQUEST.
 */
MUST_CHECK bool named_address_parse(const char *text, enum address_use use,
				    struct named_address *named, struct error *err);

/* As address_space_describe(). An "error" may come with "candidates". */
MUST_CHECK bool named_address_describe(struct address_space *space,
				       const struct named_address *named, cJSON *result,
				       struct error *err);
