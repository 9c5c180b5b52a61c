/* Finds the archive of files inside a package. The bytes decide the format, not the name. */
#pragma once

#include "base/decompress.h"

enum wrapping {
	WRAPPING_NONE, /* the package is the archive */
	WRAPPING_DEB,
	WRAPPING_RPM,
};

struct payload {
	enum wrapping wrapping;
	struct region region; /* data.tar of a .deb, the cpio of an rpm, or the whole package */
	enum compression compression;
	bool is_zip; /* which is read from its end */
};

MUST_CHECK bool wrapping_detect(struct region package, enum wrapping *wrapping, struct error *err);

MUST_CHECK bool payload_locate(struct region package, struct payload *payload, struct error *err);
