#include "worker/jobs/derived_formats.h"

#include "inspector/addresses/index/index_writer.h"
#include "inspector/btf/btf_file.h"
#include "inspector/isf/banner.h"
#include "inspector/isf/isf_file.h"
#include "inspector/search/name_collector.h"
#include "inspector/search/name_index.h"
#include "inspector/types/writer/index_writer.h"

const struct derived_format derived_formats[DERIVED_KIND_COUNT] = {
	[INDEX_ADDRESSES] = { "addresses", ADDRESS_INDEX_FORMAT, address_index_write },

	[INDEX_TYPES] = { "types", TYPE_INDEX_FORMAT, type_index_write },

	[DERIVED_NAMES] = { "names", NAME_INDEX_FORMAT, names_collect },

	[DERIVED_BTF] = { "btf", BTF_FILE_FORMAT, .make_file = btf_file_make },

	[DERIVED_ISF] = { "isf", ISF_FILE_FORMAT, .make_file = isf_file_make },

	[DERIVED_BANNER] = { "banner", BANNER_FORMAT, banner_derive },
};
