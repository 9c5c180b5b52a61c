/* The control file of a .deb (deb-control(5)). */
#pragma once

#include "base/stream.h"

/* Appends the file's text to `control`. */
MUST_CHECK bool control_read(struct region deb, struct buffer *control, struct error *err);

/* The value of a field, with its continuation lines; or none. It points into `control`. */
struct bytes control_field(const char *control, const char *name);
