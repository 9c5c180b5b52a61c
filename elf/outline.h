/* An image's headers without its contents, in a few bytes for each section. */
#pragma once

#include "base/buffer.h"
#include "elf/image.h"

void elf_outline_write(const struct elf_image *image, struct buffer *out);

/*
 * Reads an outline and moves `c`, which is little-endian, past it. The image borrows the cursor's
 * bytes, and no section has `data`. Call elf_image_fini() whether or not this succeeds.
 */
MUST_CHECK bool elf_outline_read(struct cursor *c, struct elf_image *image, struct error *err);
