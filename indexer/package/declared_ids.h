/* What a package says about itself up front, read without touching its payload. */
#pragma once

#include "base/build_id.h"
#include "base/stream.h"

/*
 * Appends, once each, the ids in a deb's Build-Ids field or an rpm's header
 * to the empty array `ids`. A package of another kind lists none. A list is a claim, and may be
 * wrong or incomplete. This parses files, so a server calls it only in its workers.
 */
MUST_CHECK bool package_declared_ids(struct region package, struct build_id_array *ids,
				     struct error *err);
