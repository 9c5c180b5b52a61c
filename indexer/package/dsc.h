/* The control file of a Debian source package (dsc(5)). Its signature is not checked. */
#pragma once

#include "base/stream.h"
#include "indexer/debian_source.h"

/* Appends its fields to `fields`, for control_field(), without the OpenPGP armour around them. */
MUST_CHECK bool dsc_read(struct region dsc, struct buffer *fields, struct error *err);

/* The parts that make up the tree. It fails unless they are what the package's format needs. */
MUST_CHECK bool dsc_list_parts(const char *fields, struct debian_part_array *parts,
			       struct error *err);
