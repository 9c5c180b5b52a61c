/* What is wrong with the contents of .BTF_ids. */
#pragma once

#include "base/json.h"
#include "inspector/btf/ids.h"
#include "inspector/btf/types.h"

/* How to read the section so that it makes sense. */
struct btf_reading {
	const struct btf_ids *ids;
	const struct btf *types; /* or NULL */
	/*
	 * Apart, since they have different authors: the assembler writes flags, and resolve_btfids
	 * ids and counts. Cross-built kernels have had either one in the wrong byte order.
	 */
	bool ids_swapped, flags_swapped;
};

struct btf_reading btf_reading_choose(const struct btf_ids *ids, const struct btf *types);

/* Adds the group's problems to *count, and describes each in `problems` unless that is NULL. */
MUST_CHECK bool btf_group_check(const struct btf_reading *reading, const struct btf_group *group,
				cJSON *problems, uint64_t *count, struct error *err);
