/* An index's next snapshot in the making. It starts from what still holds in the last one. */
#pragma once

#include "inspector/search/name_builder.h"
#include "service/search/kernel_index.h"

struct search_builder {
	struct search_plan plan;
	struct dwarf_file_array to_read;
	struct name_builder builder;
	struct deriver deriver;
};

/* Call search_builder_fini() whether or not this succeeds. */
MUST_CHECK bool search_builder_init(struct search_builder *build,
				    const struct search_context *context,
				    const struct search_index *index, struct error *err);
void search_builder_fini(struct search_builder *build);

/* A file that cannot be read is added as skipped. This fails only if trying later may help. */
MUST_CHECK bool search_builder_add(struct search_builder *build, const struct dwarf_file *file,
				   struct error *err);

MUST_CHECK bool search_builder_finish(const struct search_builder *build,
				      struct search_snapshot *snapshot, struct error *err);
