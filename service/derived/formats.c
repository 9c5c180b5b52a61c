#include "service/derived/formats.h"

#include "inspector/search/name_collector.h"
#include "inspector/search/name_index.h"

const struct derived_format derived_formats[] = {
	[DERIVED_NAMES] = { "names", NAME_INDEX_FORMAT, names_collect },
};

struct store_key derived_key(enum derived_kind kind, struct store_key inputs, uint64_t option,
			     const struct worker_config *workers)
{
	const struct derived_format *format = &derived_formats[kind];
	const uint64_t recipe[] = {
		format->version,     RELOCATOR_VERSION, option,
		workers->job_memory, workers->job_time, workers->workspace.limits.section_size
	};

	return store_key_derive(store_key_derive(inputs, BYTES_OF_TEXT(format->name)),
				BYTES_OF(recipe));
}
