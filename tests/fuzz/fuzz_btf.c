/* The input is an ELF file. A section .BTF.kernel is the BTF of the kernel that it builds on. */
#include "tests/fuzz/one_file.h"

#include "inspector/btf/btf_file.h"

static bool get_base(const struct derived_request *request, const struct build_id *kernel,
		     struct derived_file *out, struct error *err)
{
	const struct elf_section *section = request->context;
	struct bytes bytes = elf_section_bytes(section);

	buffer_append(&out->contents, bytes.data, bytes.size);
	return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	SCOPED(one_file_fini) struct one_file file = one_file_of(data, size);
	SCOPED(derived_file_fini) struct derived_file made = { 0 };
	struct error err;

	if (!file.file)
		return 0;

	struct elf_section *base = elf_find_section(&file.file->image, ".BTF.kernel");
	struct derived_request request = {
		.catalog = &file.catalog,
		.workspace = &fuzz_workspace,
		.id.size = 1,
		.kernel.size = base != NULL,
		.get_base = base ? get_base : NULL,
		.context = base,
	};
	btf_file_make(&request, &made, &err);
	return 0;
}
