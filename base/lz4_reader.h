/* LZ4, both in frames and in the legacy format of kernels. Use it through base/decompress.h. */
#pragma once

#include "base/stream.h"

/* `source` must outlive the reader. Damage and truncation are ERR_BAD_INPUT. */
MUST_CHECK bool lz4_reader_new(struct reader *source, struct reader **out, struct error *err);
