/* Gathers the wanted packages of one index, whatever its format. */
#pragma once

#include "base/workspace.h"
#include "indexer/listing.h"

struct selection {
	const struct listing_choice *choice;
	struct string_array globs; /* of --repository-packages; none: the kernels */
	const struct limits *limits;
	struct buffer *out; /* gets the entries */

	struct buffer id_hashes; /* of the entry to come */
	uint64_t count;
};

void selection_fini(struct selection *selection);

bool selection_wants_name(const struct selection *selection, const char *name, bool is_of_kernel);

/* `arch` as the repository spells it. */
bool selection_wants_arch(const struct listing_choice *choice, const char *arch);

/* A word that is no build id is passed over. */
void selection_declare_id(struct selection *selection, const char *hex);

/* Adds the entry with the ids declared since the last one; or, if it is faulty, the reason. */
MUST_CHECK bool selection_add(struct selection *selection, struct listing_entry entry,
			      const char *size, struct error *err);
