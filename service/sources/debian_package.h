/* Sources from a .dsc and its parts, as `dpkg-source -x` would leave them. */
#pragma once

#include "service/sources/search.h"

source_method source_find_in_dsc;
