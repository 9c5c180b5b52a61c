/* Which sources a package was built from, by its own account. */
#pragma once

#include "base/stream.h"

struct provenance {
	char name[256];    /* of the source package; empty if the package does not say */
	char version[256]; /* with the distribution's revision */
	/* It has those sources as they were compiled: linux-source, or an unpatched source rpm. */
	bool holds_sources;
};

/*
 * Reads a deb's control file or an rpm's header; for a part of a Debian source package, which
 * `path` tells, see debian_source.h. Other packages say nothing.
 */
MUST_CHECK bool provenance_read(struct region package, const char *path,
				struct provenance *provenance, struct error *err);

/* Whether it is a .dsc or a diff.gz, which have no members. A -Z command may have made it a tar. */
bool provenance_is_all_it_has(struct region package, const char *path);
