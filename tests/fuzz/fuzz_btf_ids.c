/* The input is an ELF file with .BTF_ids, its symbols and its BTF. */
#include "tests/fuzz/one_file.h"

#include "inspector/btf/query.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	SCOPED(one_file_fini) struct one_file file = one_file_of(data, size);

	if (file.file)
		one_file_ask(&file, query_btf_ids, "{\"limit\": \"3\"}", "");
	return 0;
}
