/* An rpm file: a lead, a signature header, the main header, and the compressed cpio payload. */
#pragma once

#include "base/stream.h"

bool rpm_has_magic(struct bytes head);

MUST_CHECK bool rpm_find_payload(struct region package, struct region *payload, struct error *err);
