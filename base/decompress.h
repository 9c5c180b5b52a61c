/* Streaming decompression of the formats that packages, modules and ELF sections use. */
#pragma once

#include "base/stream.h"

enum compression {
	COMPRESSION_NONE,
	COMPRESSION_GZIP,
	COMPRESSION_BZIP2,
	COMPRESSION_XZ,
	COMPRESSION_LZMA,
	COMPRESSION_ZSTD,
	COMPRESSION_LZ4,
	COMPRESSION_ZLIB, /* has no magic number, so is never detected */
};

enum {
	COMPRESSION_MAGIC_MAX = 14
};

/* `head` should have 8 bytes at least; with COMPRESSION_MAGIC_MAX, less passes for lzma. */
enum compression compression_detect(struct bytes head);

/*
 * A reader of what `source`, which must outlive it, decompresses to. Concatenated streams read as
 * one. Damage and truncation are ERR_BAD_INPUT.
 */
MUST_CHECK bool decompressor_new(enum compression compression, struct reader *source,
				 struct reader **out, struct error *err);

/* The same, for one stream: what follows it is ignored. */
MUST_CHECK bool decompressor_new_single(enum compression compression, struct reader *source,
					struct reader **out, struct error *err);

/* Before the first read: refuses zstd data that asks for far more memory than `size` bytes need. */
void decompressor_expect(struct reader *decompressor, uint64_t size);
