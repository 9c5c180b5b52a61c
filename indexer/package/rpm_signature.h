/* The OpenPGP signature that an rpm carries. */
#pragma once

#include "base/stream.h"

/*
 * Appends the signature, and gives the part of the package that it is over. Where that is the
 * header alone, the payload has been checked against the header's digest.
 */
MUST_CHECK bool rpm_read_signature(struct region package, struct buffer *signature,
				   struct region *covered, struct error *err);
