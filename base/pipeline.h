/* Copying with the reader on a thread of its own, for when reading and writing both take time. */
#pragma once

#include "base/stream.h"

/* As reader_copy(), for a `size` that is known. Only `out` is called on this thread. */
MUST_CHECK bool pipeline_copy(struct reader *in, uint64_t size, struct writer *out,
			      struct error *err);
