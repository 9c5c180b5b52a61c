/* JSON requests, with their placements. */
#include "inspector/addresses/symbolize.h"
#include "tests/fuzz/addresses.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	ask_about_self(query_symbolize, BYTES(data, size));
	return 0;
}
