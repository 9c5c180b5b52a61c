/* The files of a Debian source package (dpkg-source(1)): a .dsc, and the parts that it lists. */
#pragma once

#include <limits.h>
#include <nettle/sha2.h>

#include "base/array.h"

#define DSC_SUFFIX ".dsc"

/*
 * A part does not say whose it is, and one tarball serves many revisions. So its provenance has
 * this for a name, which no Debian package can have, and the digest of its bytes for a version.
 */
#define DEBIAN_PART_SOURCE "SHA-256"

enum debian_role {
	DEBIAN_NO_PART,
	DEBIAN_MAIN_TARBALL, /* upstream's, or the only one of a native package */
	DEBIAN_COMPONENT,    /* NAME_VERSION.orig-COMPONENT.tar.* */
	DEBIAN_TARBALL,      /* NAME_VERSION.debian.tar.* */
	DEBIAN_DIFF,         /* NAME_VERSION.diff.gz, of format 1.0 */
};

/* A line of a .dsc. Plain data. */
struct debian_part {
	char name[NAME_MAX + 1];
	char sha256[2 * SHA256_DIGEST_SIZE + 1];
};
DEFINE_ARRAY(debian_part);

/* What the file at `path` would be to a source package, going by its name. */
enum debian_role debian_role_of(const char *path);

/* The folder of the tree that a DEBIAN_COMPONENT fills. It points into `name`. */
struct bytes debian_component_of(const char *name);

/* Which patches of a part are wanted. */
struct series_choice {
	uint8_t ubuntu;    /* ubuntu.series, not debian.series, stands in for `series` */
	uint8_t real_time; /* the kernel's debian/patches-rt/series follows */
};
