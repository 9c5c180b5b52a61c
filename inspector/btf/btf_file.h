/* The raw BTF of a build id: its own .BTF where that is usable, and else made from its DWARF. */
#pragma once

#include "inspector/derived_file.h"

enum {
	BTF_FILE_FORMAT = 1
};

/* A module's is split BTF on that of its kernel. The note's source is "btf" or "dwarf". */
derived_file_maker btf_file_make;
