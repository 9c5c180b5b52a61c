/* Text as editors and terminals save it. */
#pragma once

#include "base/buffer.h"

/* Appends `text` without its byte order mark, as UTF-8 if it was UTF-16. */
void pasted_decode(struct bytes text, struct buffer *out);
