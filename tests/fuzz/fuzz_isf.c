/* The input is a vmlinux. A table that is made of it must be JSON. */
#include "tests/fuzz/one_file.h"

#include <lzma.h>

#include "inspector/isf/isf_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static uint8_t text[1 << 20];
	SCOPED(one_file_fini) struct one_file file = one_file_of(data, size);
	SCOPED(derived_file_fini) struct derived_file made = { 0 };
	struct derived_request request = { &file.catalog, &fuzz_workspace, .id.size = 1 };
	AUTO_JSON cJSON *table = NULL;
	size_t taken = 0, length = 0;
	struct error err;

	if (!file.file)
		return 0;
	file.file->identity.kind = KIND_KERNEL;
	if (isf_file_make(&request, &made, &err) &&
	    lzma_stream_buffer_decode(&(uint64_t){ UINT64_MAX }, 0, NULL, made.contents.data,
				      &taken, made.contents.size, text, &length,
				      sizeof text) == LZMA_OK &&
	    !json_parse(BYTES(text, length), &table, &err))
		abort();
	return 0;
}
