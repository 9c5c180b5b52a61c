/* Compressed debug sections: SHF_COMPRESSED with zlib or zstd, and GNU's older .zdebug form. */
#pragma once

#include "base/spool.h"
#include "base/workspace.h"
#include "elf/image.h"

bool section_is_compressed(const struct elf_section *section);

/* What a compressed section's header says it inflates to. False if that cannot be read. */
MUST_CHECK bool section_inflated_size(const struct elf_image *image,
				      const struct elf_section *section, uint64_t *size);

/* Whether any debug section, its relocations or the symbols that those use are compressed. */
bool image_needs_inflating(const struct elf_image *image);

/*
 * Inflates all such sections into `storage`, an empty spool that must outlive the use of the image,
 * and points the image's sections there. A .zdebug section gets its .debug name.
 */
MUST_CHECK bool image_inflate(struct elf_image *image, const struct limits *limits,
			      struct spool *storage, struct error *err);
