/*
 * The layout of .BTF_ids: 32-bit words in the file's byte order, which only symbols divide up.
 *
 *	list	a label, then ids, each under a symbol __BTF_ID__KIND__NAME__NUMBER
 *	set	__BTF_ID__set__NAME: a count, then sorted ids
 *	set8	__BTF_ID__set8__NAME: a count and flags, then sorted pairs of an id and flags
 */
#pragma once

#include "base/buffer.h"
#include "elf/image.h"

#define BTF_IDS_SECTION ".BTF_ids"

enum btf_group_kind {
	BTF_GROUP_LIST,
	BTF_GROUP_SET,
	BTF_GROUP_SET8,
};

/* Places count words, from the start of the section. */
struct btf_group {
	const char *name; /* NULL for words that no label precedes */
	enum btf_group_kind kind;
	size_t start, first_id, stride, count;
};

/* Borrows from the images that it was read from. A zeroed struct is empty. */
struct btf_ids {
	struct bytes words;
	bool big_endian;
	ARRAY(struct btf_group) groups; /* in order */
	const char **wanted; /* for each word, what follows __BTF_ID__ in its symbol, or NULL */
};

/*
 * `contents` has the section's bytes, and `symbols`, which may be NULL or the same image, has its
 * symbols. Call btf_ids_fini() whether or not this succeeds.
 */
MUST_CHECK bool btf_ids_init(struct btf_ids *ids, const struct elf_image *contents,
			     const struct elf_image *symbols, struct error *err);
void btf_ids_fini(struct btf_ids *ids);

static inline uint32_t btf_ids_word(const struct btf_ids *ids, size_t place, bool swapped)
{
	return (uint32_t)load_uint(ids->words.data + 4 * place, 4, ids->big_endian != swapped);
}

/* Where the group's `nth` id is. In a set8, its flags follow. */
static inline size_t btf_group_place(const struct btf_group *group, size_t nth)
{
	return group->first_id + nth * group->stride;
}

/* "KIND NAME", such as "struct path"; or empty. */
struct btf_label {
	char text[544];
};

/* The type that the symbol at `place` asks for. */
struct btf_label btf_ids_wanted(const struct btf_ids *ids, size_t place);
