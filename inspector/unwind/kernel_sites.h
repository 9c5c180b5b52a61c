/* Looks up places in a kernel's code, in the indexes of its files or in their tables. */
#pragma once

#include "inspector/addresses/space.h"
#include "inspector/unwind/kernel_rule.h"

/* Good for the length of one question. Set the first field and zero the other. */
struct kernel_sites {
	const struct address_space *space;
	struct kernel_tables *tables; /* private: one for each module */
};

void kernel_sites_fini(struct kernel_sites *sites);

/* Also fills `result`, as address_space_describe() does. An unknown place is no failure. */
MUST_CHECK bool kernel_sites_find(struct kernel_sites *sites, uint64_t address,
				  enum address_use use, struct kernel_site *site, cJSON *result,
				  struct error *err);
