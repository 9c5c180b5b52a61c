/* One item of a request's `modules`: a build id, and where that file is loaded. */
#pragma once

#include "base/json.h"

enum placement_form {
	PLACED_AS_LINKED,
	PLACED_BY_BASE,
	PLACED_BY_BIAS,
	PLACED_BY_SECTIONS,
};

struct placed_section {
	const char *name; /* points into the JSON */
	uint64_t address;
};
DEFINE_ARRAY(placed_section);

struct placement {
	struct build_id build_id;
	enum placement_form form;
	uint64_t address;                     /* the base, or the bias */
	struct placed_section_array sections; /* by name */
};

/*
 * Reads modules[index]. A fault is ERR_BAD_REQUEST, and names the field. Call placement_fini()
 * whether or not this succeeds.
 */
MUST_CHECK bool placement_init(struct placement *placement, const cJSON *json, size_t index,
			       struct error *err);
void placement_fini(struct placement *placement);

/* The section of that name, or NULL if it was not given. */
const struct placed_section *placement_section(const struct placement *placement, const char *name);
