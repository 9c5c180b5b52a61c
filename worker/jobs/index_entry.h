/*
 * An index as the store holds it: the other files that were asked for while it was made, such as a
 * dwz supplement, and then what file_index_wrap() writes. It holds for as long as the server has
 * the same copies of those. A file that can have no index has an entry that ends after the list.
 * An empty entry is the server's note that making or keeping it failed, and holds for a day.
 */
#pragma once

#include "inspector/file_index.h"

enum {
	INDEX_ENTRY_FORMAT = 1 /* of the list and the wrapping; it is part of the key */
};

/* Plain data, without padding. */
struct index_input {
	uint64_t version; /* as in struct file_answer; 0 if there was no such file */
	struct build_id id;
	uint8_t role;
	uint8_t zeros[7 - sizeof(struct build_id) % 8];
};
DEFINE_ARRAY(index_input);

/* `payload` may be empty. */
void index_entry_write(const struct debug_file *file, const struct index_input_array *inputs,
		       struct bytes payload, struct buffer *out);

struct index_entry {
	const struct index_input *inputs; /* point into the entry */
	size_t input_count;
	size_t index_offset; /* for file_index_open(); 0 if there is no index */
};

MUST_CHECK bool index_entry_read(struct bytes bytes, struct index_entry *entry, struct error *err);
