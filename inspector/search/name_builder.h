/* Gathers the names of one file after another, and writes them as a name_index. */
#pragma once

#include "base/key_map.h"
#include "inspector/search/name_index.h"

/* A zeroed struct is empty. */
struct name_builder {
	bool shares_types; /* a type is listed only for the first file that has it */
	bool is_spoiled;   /* memory ran out in the middle of a file, so all further calls fail */

	ARRAY(struct indexed_file) files;
	ARRAY(struct indexed_type) types;
	ARRAY(struct name_entry) entries;
	struct uint32_array offsets;
	struct buffer text; /* of the spellings, in the order of their first use */
	struct key_map spelling_numbers, type_keys;
};

void name_builder_fini(struct name_builder *builder);

/* `records` are from names_collect(). If they are malformed or too many, nothing is added. */
MUST_CHECK bool name_builder_add(struct name_builder *builder, const struct indexed_file *file,
				 struct bytes records, struct error *err);

/* Copies each file of `index` for which `wanted`, with a flag for each, is set. */
MUST_CHECK bool name_builder_copy(struct name_builder *builder, const struct name_index *index,
				  const bool *wanted, struct error *err);

/* Fills `out`, which is empty. More files can be added afterwards. */
MUST_CHECK bool name_builder_write(const struct name_builder *builder, struct buffer *out,
				   struct error *err);
