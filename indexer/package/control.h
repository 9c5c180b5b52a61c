/* The control file of a .deb (deb-control(5)). */
#pragma once

#include "base/deb822.h"

/* Leaves its paragraph in `control`, which starts zeroed, for deb822_get(). */
MUST_CHECK bool control_read(struct region deb, struct deb822 *control, struct error *err);
