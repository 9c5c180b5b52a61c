/* A file's .eh_frame, open in libdw. */
#pragma once

#include "inspector/subject.h"

/*
 * The subject, which has the section, owns the result; it is NULL if libdw cannot use the section.
 * A module's is relocated first.
 */
MUST_CHECK bool eh_frame_of(struct subject *subject, Dwarf_CFI **cfi, struct error *err);
