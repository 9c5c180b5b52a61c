/* The Volatility 3 symbol table of a kernel, as JSON in xz. */
#pragma once

#include "inspector/derived_file.h"

enum {
	ISF_FILE_FORMAT = 1
};

derived_file_maker isf_file_make;
