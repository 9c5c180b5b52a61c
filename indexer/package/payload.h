/* Finds the archive of files inside a package. The bytes decide the format, not the name. */
#pragma once

#include "base/decompress.h"

struct payload {
	struct region
		region; /* data.tar of a .deb, the cpio of an rpm, or else the whole package */
	enum compression compression;
};

MUST_CHECK bool payload_locate(struct region package, struct payload *payload, struct error *err);
