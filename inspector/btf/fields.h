/* The words of a BTF type that hold the ids of other types, and the offsets of strings. */
#pragma once

#include <bpf/btf.h>

#include "base/key_map.h"

/* `count` words, from `first` on, each `stride` words after the last. */
struct btf_words {
	uint32_t *first;
	unsigned count, stride;
};

/* Each has those of the type's head, and then those of its members. */
struct btf_fields {
	struct btf_words ids[2], names[2];
};

/* `type` is as libbpf gives it. Write to the words only in BTF that is your own. */
struct btf_fields btf_fields_of(const struct btf_type *type);

/* As a seed, the kind itself would give short names that differ in a few bits the same hash. */
static inline uint64_t btf_hash_name(unsigned kind, const char *name)
{
	return hash_text(hash_number(0, kind), name);
}

/* `word` points to each in turn, of btf_fields.ids or btf_fields.names. */
#define BTF_FOREACH_WORD(word, lists)                                                              \
	for (const struct btf_words *list_ = (lists); list_ < (lists) + 2; list_++)                \
		for (uint32_t nth_ = 0, *(word);                                                   \
		     nth_ < list_->count &&                                                        \
		     ((word) = list_->first + (size_t)nth_ * list_->stride);                       \
		     nth_++)
