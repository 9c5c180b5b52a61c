/* The input is a request, a NUL, and the ELF file that all of its modules are. */
#include "tests/fuzz/one_file.h"

#include "inspector/unwind/query.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	size_t skipped = strnlen((const char *)data, size) + 1;

	if (skipped >= size)
		return 0;

	SCOPED(one_file_fini)
	struct one_file file = one_file_of(data + skipped, size - skipped);
	if (!file.file)
		return 0;
	one_file_ask(&file, query_unwind, "{}", (const char *)data);
	one_file_ask(&file, query_unwind_rules, "{}", (const char *)data);
	return 0;
}
