/* A file's BTF types, through libbpf. */
#pragma once

#include "base/buffer.h"
#include "elf/image.h"

struct btf;

/* Copies `bytes`. `base` is NULL, or what split BTF builds on; the result has its types too. */
MUST_CHECK bool btf_types_new(struct bytes bytes, const struct btf *base, struct btf **out,
			      struct error *err);
void btf_types_free(struct btf *types);
DEFINE_AUTO_FREE(struct btf, btf_types_free)

/*
 * Fails unless all the ids and names in `types` are sound, which libbpf 1.1 takes on trust. `base`
 * is as it was given to btf_types_new(). Split BTF on any other than its own base all but surely
 * fails.
 */
MUST_CHECK bool btf_types_check(const struct btf *types, const struct btf *base, struct error *err);

/* Whether they have the byte order and the pointer size of `image`. */
bool btf_types_suit(const struct btf *types, const struct elf_image *image);

/* Appends what libbpf encodes. */
MUST_CHECK bool btf_types_append_raw(struct btf *types, bool big_endian, struct buffer *out,
				     struct error *err);

/* Whether the bytes start with BTF's header, and hold all that it says. */
bool btf_types_have_header(struct bytes bytes);

/* Whether this BTF continues another's, as a module's does its kernel's. */
bool btf_types_are_split(struct bytes bytes);

/* The highest id. Without `types`, it is the highest that the kernel allows. */
uint32_t btf_types_last_id(const struct btf *types);

struct btf_type_name {
	const char *kind, *name; /* both NULL if there is no such type */
};

/* `types` may be NULL. */
struct btf_type_name btf_types_name(const struct btf *types, uint32_t id);
