/*
 * MiniDebugInfo: an xz-compressed ELF file in .gnu_debugdata, with the symbols that stripping took
 * and .dynsym lacks. Fedora and Android ship it.
 */
#pragma once

#include "base/spool.h"
#include "base/workspace.h"
#include "elf/image.h"

/* NULL if the file has none. */
const struct elf_section *mini_debuginfo_section(const struct elf_image *image);

/*
 * For a file that has it: unpacks it into `storage`, an empty spool that must outlive `mini`. Its
 * sections get the addresses that they have in `image`. Call elf_image_fini() either way.
 */
MUST_CHECK bool mini_debuginfo_open(const struct elf_image *image, const struct limits *limits,
				    struct spool *storage, struct elf_image *mini,
				    struct error *err);
