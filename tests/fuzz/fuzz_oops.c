/* The input is a JSON object of parameters, a NUL, and a kernel log. */
#include "inspector/oops/oops.h"
#include "tests/fuzz/small_kernels.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	size_t length = strnlen((const char *)data, size), skipped = length < size ? length + 1 : 0;
	AUTO_JSON cJSON *parameters = skipped ? cJSON_Parse((const char *)data) : NULL;

	small_kernels_ask(query_oops, parameters, BYTES(data + skipped, size - skipped));
	return 0;
}
