/* Kernel logs. */
#include "inspector/oops/oops.h"
#include "tests/fuzz/addresses.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	ask_about_self(query_oops, BYTES(data, size));
	return 0;
}
