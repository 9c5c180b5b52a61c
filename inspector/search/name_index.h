/*
 * The names of a set of files, in one block of bytes that is searched where it lies: a header, then
 * the arrays of struct name_index in their order, in the host's byte order.
 */
#pragma once

#include "base/build_id.h"
#include "elf/arch.h"
#include "inspector/search/name_record.h"

/* Raise it with any change to this layout, to which names are collected, or to fingerprints. */
enum {
	NAME_INDEX_FORMAT = 5
};

struct name_index_header {
	uint32_t format;
	uint32_t file_count, type_count, entry_count, spelling_count, text_size;
};

struct indexed_file {
	uint64_t digest; /* tells whether the file has changed */
	struct build_id build_id;
	uint8_t skipped;    /* its names could not be read */
	uint8_t incomplete; /* it lacks those of split units that could not be read */
	uint8_t unused[5];
	struct arch_name arch;
	char name[256];
};

struct indexed_type {
	uint64_t key, size;
	uint32_t spelling, file, kind;
	struct type_id id;
};

/* One thing that can be found. */
struct name_entry {
	uint32_t spelling, file;
	uint32_t kind : 4, is_bit_field : 1, bit_offset : NAME_OFFSET_BITS; /* as in its record */
	uint32_t type; /* that it is, or is part of; or the `line` of its record */
};

_Static_assert(NAME_KIND_COUNT <= 1 << 4, "an entry has room for its kind");

struct spelling {
	uint32_t offset; /* in both texts */
	uint32_t first_entry;
};

/* Borrows its bytes. Any number of threads may search it. A zeroed struct is empty. */
struct name_index {
	struct name_index_header counts;
	const struct indexed_file *files;
	const struct indexed_type *types;
	const struct name_entry *entries; /* in order of spelling */
	const struct spelling *spellings; /* in order of `folded`; one more marks the ends */
	const char *text;                 /* each spelling and a NUL */
	const char *folded; /* each in lower case and a newline, so that one strstr() covers all */
};

/* Checks every count and reference, so that nothing else has to. `bytes` is aligned to 8. */
MUST_CHECK bool name_index_init(struct name_index *index, struct bytes bytes, struct error *err);

static inline const char *name_index_spelling(const struct name_index *index, uint32_t spelling)
{
	return index->text + index->spellings[spelling].offset;
}

static inline char name_fold(char c)
{
	return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* Whether an index can hold the name: it has no control character. */
bool name_is_searchable(const char *name);
