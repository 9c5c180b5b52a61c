/* OpenPGP signatures, checked by gpgv as apt does. One that does not hold is ERR_BAD_INPUT. */
#pragma once

#include "service/repository/keys.h"

/* Gives the signed text alone, in an unnamed file that the caller owns. */
MUST_CHECK bool signature_check_inline(struct remote *remote, const struct repository_spec *spec,
				       struct region file, struct region *text, struct error *err);

/* Both regions are whole files. */
MUST_CHECK bool signature_check_detached(struct remote *remote, const struct repository_spec *spec,
					 struct region signature, struct region file,
					 struct error *err);

MUST_CHECK bool signature_check_rpm(struct remote *remote, const struct repository_spec *spec,
				    struct region package, struct error *err);
