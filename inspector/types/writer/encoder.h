/* Writes DIEs as the shapes of compact DWARF. */
#pragma once

#include "inspector/types/definition.h"
#include "inspector/types/writer/shape_store.h"
#include "inspector/types/writer/survey.h"

enum shape_kind {
	SHAPE_UNIT,
	SHAPE_NODE,
	SHAPE_SYMBOL, /* a function or a variable */
};

struct encoder {
	struct survey *survey;
	struct shape_store *store;
	struct raw_unit *home; /* the unit whose labels the shapes use */
	/* Pointers and arrays are written out wherever they are used, which could take any time. */
	int64_t steps_left;
	struct error *err;
};

/*
 * Sets *shape for the DIE at an offset in the home unit. A symbol is given `name`, and the
 * parameters and result of its abstract instance.
 */
MUST_CHECK bool encoder_write(struct encoder *encoder, enum shape_kind kind, uint64_t offset,
			      const char *name, uint32_t *shape);

/* Sets the `shape` of a function that has no DIE, to one with its name, source and linkage. */
MUST_CHECK bool encoder_write_stand_in(struct encoder *encoder, struct definition *function);
