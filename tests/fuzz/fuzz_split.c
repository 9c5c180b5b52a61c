/* .dwo and .dwp sections and MiniDebugInfo, in a file that also has the skeletons for them. */
#include "inspector/addresses/resolver.h"
#include "inspector/types/queries.h"
#include "tests/fuzz/allocation_limit.h"
#include "tests/fuzz/one_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	SCOPED(one_file_fini) struct one_file file = one_file_of(data, size);
	struct resolver resolver = { file.file, &file.catalog };
	AUTO_JSON cJSON *result = cJSON_CreateObject();
	struct error err;

	if (!file.file)
		return 0;

	const struct elf_section *text = elf_find_section(&file.file->image, ".text");
	if (text && !resolver_describe(&resolver, text->address, ADDRESS_PC, result, &err))
		return 0;
	one_file_ask(&file, query_types, "{}", "");
	one_file_ask(&file, query_functions, "{}", "");
	return 0;
}
