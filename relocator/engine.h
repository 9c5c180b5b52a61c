/* The one loop that applies relocations, for every CPU, class and byte order. */
#pragma once

#include "base/buffer.h"
#include "elf/image.h"

enum engine_scope {
	RESOLVE_PORTABLE, /* only what is the same wherever the sections are loaded */
	RESOLVE_ALL,      /* an unknown type is ERR_UNSUPPORTED */
};

struct relocation_counts {
	uint64_t resolved;    /* applied and dropped */
	uint64_t kept;        /* left for the client, which knows where the sections are */
	uint64_t unsupported; /* left because we do not know them */
};

struct relocation_report {
	struct relocation_counts counts;
	char first_unsupported[256]; /* names CPU, type, section and offset; or is empty */
};

/*
 * Applies, in place, the relocations of the debug sections of an ET_REL image, for the addresses
 * that its sections have, and shrinks each relocation section to the entries that stay. The
 * sections must be inflated, placed (layout.h, pieces.h) and must not overlap. Adds to `report`.
 */
MUST_CHECK bool engine_run(struct elf_image *image, enum engine_scope scope,
			   struct relocation_report *report, struct error *err);

/*
 * Fills `copy`, which is empty, with the bytes of any one section of a placed ET_REL image, fully
 * relocated. The image is left alone. Only the types that debug sections use are known.
 */
MUST_CHECK bool engine_relocate_copy(const struct elf_image *image,
				     const struct elf_section *section, struct buffer *copy,
				     struct error *err);

/* The lowest address of a thread-local section, or 0. */
uint64_t engine_tls_start(const struct elf_image *image);
