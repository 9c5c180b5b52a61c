/* Structs and unions in a header. */
#pragma once

#include "inspector/types/header/writer.h"

/* Appends `struct TAG {...}` with its attributes. `tag` may be NULL. */
MUST_CHECK bool header_write_record(struct header *header, Dwarf_Die *type, const char *tag,
				    struct position at, struct buffer *out, struct error *err);
