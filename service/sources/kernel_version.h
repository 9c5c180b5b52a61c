/* Tells a tree of Linux that is not the one from which a kernel was built. */
#pragma once

#include "service/sources/search.h"

/*
 * Fails with ERR_NOT_FOUND, naming both versions, if `makefile` states another than the debuginfo
 * has. Sets *is_top to whether it states one at all.
 */
MUST_CHECK bool kernel_version_check(const struct source_search *search, struct region makefile,
				     bool *is_top, struct error *err);
