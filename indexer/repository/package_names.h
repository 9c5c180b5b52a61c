/* What a package is, and which kernel it belongs to, told by the names that distributions use. */
#pragma once

#include "base/file.h"
#include "indexer/listing.h"

struct package_meaning {
	enum package_role role;
	bool is_of_kernel;
	char release[128], flavour[128]; /* empty for a package of no one kernel */
	char stem[256];                  /* what its name shares with the others of its build */
};

struct package_meaning deb_meaning(const char *name);

/* `version` is VERSION-RELEASE. `uname` is the release that it provides, or is empty. */
struct package_meaning rpm_meaning(const char *name, const char *version, const char *arch,
				   const char *uname);

/* Fills in the entry's role, release, flavour and build. It borrows `meaning` and `build`. */
void meaning_apply(const struct package_meaning *meaning, const char *build_version,
		   struct path *build, struct listing_entry *entry);
