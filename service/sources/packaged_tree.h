/* Sources from a package that holds a whole tree: Debian's linux-source, or a source rpm. */
#pragma once

#include "service/sources/search.h"

source_method source_find_in_packaged_tree;
