/* JSON requests, with their placements. */
#include "inspector/addresses/symbolize.h"
#include "tests/fuzz/small_kernels.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	small_kernels_ask(query_symbolize, NULL, BYTES(data, size));
	return 0;
}
