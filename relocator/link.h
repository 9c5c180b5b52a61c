/*
 * The last step of the linked view: from a relocated ET_REL image to a well-formed ET_EXEC file. An
 * ET_REL with section addresses would not do, since libdwfl resets them.
 *
 * Symbols become absolute. Relocation and group sections become SHT_NULL, so section numbers stay.
 * Debug sections of one name are joined, as a linker would join them.
 */
#pragma once

#include "base/stream.h"
#include "elf/image.h"

/* Changes the image and its bytes. Its sections have their addresses already. */
MUST_CHECK bool link_and_write(struct elf_image *image, struct writer *out, struct error *err);
