#include "worker/jobs/derived_formats.h"

#include "inspector/search/name_collector.h"
#include "inspector/search/name_index.h"

const struct derived_format derived_formats[DERIVED_KIND_COUNT] = {
	[INDEX_ADDRESSES] = { "addresses" },

	[INDEX_TYPES] = { "types" },

	[DERIVED_NAMES] = { "names", NAME_INDEX_FORMAT, names_collect },
};
