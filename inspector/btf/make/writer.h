/* Hands records to libbpf, which deduplicates them, against the base too, and encodes them. */
#pragma once

#include "inspector/btf/make/records.h"

/* Appends raw BTF in the byte order of `image`. */
MUST_CHECK bool btf_write(const struct records *records, const struct btf_symbols *symbols,
			  const struct base_types *base, const struct elf_image *image,
			  struct buffer *out, struct error *err);
