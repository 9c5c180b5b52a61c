/* Writes an image out as an ELF file, with its sections packed in header order. */
#pragma once

#include "base/stream.h"
#include "elf/image.h"

/* A program header to write. It holds the file bytes of one section, or none. */
struct planned_segment {
	struct elf_segment segment; /* `offset` and `file_size` are filled in by the writer */
	uint32_t section;           /* or SHN_UNDEF */
};
DEFINE_ARRAY(planned_segment);

/* Writes a relocatable image, or one that we linked, with these program headers. */
MUST_CHECK bool elf_write(struct elf_image *image, const struct planned_segment *segments,
			  uint32_t segment_count, struct writer *out, struct error *err);

/* Writes a linker's output: all that is loaded stays where it is, and the rest is packed. */
MUST_CHECK bool elf_write_keeping_segments(struct elf_image *image, struct writer *out,
					   struct error *err);
