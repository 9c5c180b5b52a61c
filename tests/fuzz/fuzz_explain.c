/* Location lists and types, by faults at the start of a file's code. The file is for x86-64. */
#include "inspector/explain/explanation.h"
#include "tests/fuzz/one_file.h"

enum {
	BYTES_TRIED = 24,
	STRIDE = 3,
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	SCOPED(one_file_fini) struct one_file file = one_file_of(data, size);
	const struct elf_section *text =
		file.file ? elf_find_section(&file.file->image, ".text") : NULL;
	struct logged_register registers[] = { { "rdi", 0 }, { "rsi", 0 }, { "rax", 0 } };
	struct log_report report = {
		.has_fault_address = true,
		.registers = { registers, COUNT_OF(registers) },
		.code = { { 0x8b, 0x04, 0x37 }, .size = 3, .unit = 1 }, /* mov (%rdi,%rsi),%eax */
	};
	struct error err;

	for (unsigned offset = 0; text && offset < BYTES_TRIED; offset += STRIDE) {
		AUTO_JSON cJSON *explanation = cJSON_CreateObject();

		/* Every other time, the offset is a constant: mov N(%rdi),%eax. */
		report.fault_address = 4 * (uint64_t)offset / STRIDE;
		report.code.bytes[1] = offset % 2 ? 0x04 : 0x47;
		report.code.bytes[2] = offset % 2 ? 0x37 : (uint8_t)report.fault_address;
		registers[1].value = report.fault_address;
		if (!explanation_describe(file.file, &file.catalog, text->address + offset, &report,
					  explanation, &err))
			break;
	}
	return 0;
}
