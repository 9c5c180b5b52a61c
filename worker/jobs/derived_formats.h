/* What is derived from files and kept in the store. Each kind is a row of one table. */
#pragma once

#include "inspector/derived_file.h"
#include "inspector/file_index.h"

/* The kinds of enum index_kind come first. */
enum derived_kind {
	DERIVED_NAMES = INDEX_KIND_COUNT, /* what a search can find; service/search/ joins them */
	DERIVED_BTF,
	DERIVED_ISF,
	DERIVED_BANNER, /* see service/derived/banners.h */
	DERIVED_KIND_COUNT,
};

struct derived_format {
	const char *name;
	uint32_t version; /* raise it whenever the bytes change their meaning */
	/* A row has one of these. Both run in a worker. */
	derive_function *make;         /* in the background; the store evicts its result last */
	derived_file_maker *make_file; /* while a request waits; see inspector/derived_file.h */
};

extern const struct derived_format derived_formats[DERIVED_KIND_COUNT];
