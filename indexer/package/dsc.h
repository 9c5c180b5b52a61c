/* The control file of a Debian source package (dsc(5)). Its signature is not checked. */
#pragma once

#include "base/deb822.h"
#include "indexer/debian_source.h"

/* Leaves the paragraph within its OpenPGP armour, if any, in `fields`, which starts zeroed. */
MUST_CHECK bool dsc_read(struct region dsc, struct deb822 *fields, struct error *err);

/* The parts that make up the tree. It fails unless they are what the package's format needs. */
MUST_CHECK bool dsc_list_parts(const struct deb822 *fields, struct debian_part_array *parts,
			       struct error *err);
