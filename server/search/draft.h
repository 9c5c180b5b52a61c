/* A shelf's next edition in the making. It starts from what still holds in the last one. */
#pragma once

#include "inspector/search/name_builder.h"
#include "server/search/name_reader.h"
#include "server/search/shelf.h"

struct draft {
	struct shelf_plan plan;
	struct dwarf_file_array to_read;
	struct name_builder builder;
	struct name_reader reader;
};

/* Call draft_fini() whether or not this succeeds. */
MUST_CHECK bool draft_init(struct draft *draft, struct server *server, const struct shelf *shelf,
			   struct error *err);
void draft_fini(struct draft *draft);

/* A file that cannot be read is added as skipped. This fails only if trying later may help. */
MUST_CHECK bool draft_add(struct draft *draft, const struct dwarf_file *file, struct error *err);

MUST_CHECK bool draft_finish(const struct draft *draft, struct edition *edition, struct error *err);
