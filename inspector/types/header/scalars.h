/* Enums and base types in a header. */
#pragma once

#include "inspector/types/header/writer.h"

/* Appends `enum TAG {...}` with its attributes. */
MUST_CHECK bool header_write_enum(struct header *header, Dwarf_Die *type, const char *tag,
				  struct buffer *out, struct error *err);

/* Appends a C type of the size and alignment of one that C may not have. */
MUST_CHECK bool header_write_scalar(struct header *header, Dwarf_Die *type, struct buffer *out,
				    struct error *err);
