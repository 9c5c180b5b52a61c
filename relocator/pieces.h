/*
 * Debug sections that share a name, as those in COMDAT groups do: .debug_macro and type units. A
 * linker joins such pieces into one section, and readers of linked files expect no less.
 */
#pragma once

#include "base/spool.h"
#include "elf/image.h"

/* Start with a zeroed struct. */
struct pieces {
	/* For each section, the first one of its name; 0 if it has that to itself. */
	uint32_t *first;
	uint32_t *order; /* the `count` debug sections, by name and then by number */
	size_t count;
};

void pieces_fini(struct pieces *pieces);

/* Sets the address of each later piece, which was 0, to its offset in the joined section. */
MUST_CHECK bool pieces_place(struct pieces *pieces, struct elf_image *image, struct error *err);

/*
 * Makes each first piece the joined section, with its bytes in `storage`, an empty spool that must
 * outlive the use of the image. The later ones become SHT_NULL, and their symbols move.
 */
MUST_CHECK bool pieces_join(const struct pieces *pieces, struct elf_image *image,
			    struct spool *storage, struct error *err);
