/* CREL, LLVM's compact form of relocations, in which each entry is a difference from the last. */
#pragma once

#include "base/spool.h"
#include "base/workspace.h"
#include "elf/image.h"

/*
 * Makes each CREL section a RELA or REL section, named as such, with its bytes in `storage`, an
 * empty spool that must outlive the use of the image. Those for code are included, as BFD refuses a
 * file that has any. The image must be inflated.
 */
MUST_CHECK bool crel_expand(struct elf_image *image, const struct limits *limits,
			    struct spool *storage, struct error *err);
