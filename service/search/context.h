/* What the parts of this folder work with. All of it is borrowed. */
#pragma once

#include "service/derived/deriver.h"

struct search_context {
	struct index *index;
	struct store *store;
	struct scan_state *scan;
	const struct worker_config *workers;
	struct deriver deriver; /* has read nothing; each build starts from a copy */
	bool disabled;
};
