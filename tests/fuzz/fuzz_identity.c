/* What we make of any bytes as an ELF file: its notes, .modinfo and banner, and their JSON. */
#include "tests/fuzz/fuzz.h"

#include "inspector/identity.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const paths[] = { "lib/modules/6.1/a.ko.xz", "vmlinux-6.1.debug", "" };
	AUTO_FREE uint8_t *copy = fuzz_copy(data, size);
	SCOPED(elf_image_fini) struct elf_image image = { 0 };
	struct error err;

	if (!elf_image_init(&image, copy, size, &err))
		return 0;
	for (size_t i = 0; i < COUNT_OF(paths); i++) {
		AUTO_JSON cJSON *summary = cJSON_CreateObject();
		AUTO_JSON cJSON *parsed = NULL;
		AUTO_BUFFER struct buffer text = { 0 };
		struct identity identity;

		identity_read(&image, paths[i], &identity);
		identity_to_json(&identity, &(struct relocation_counts){ 0 }, summary);
		if (!json_print(summary, &text, &err) ||
		    !json_parse(buffer_bytes(&text), &parsed, &err))
			abort();
	}
	return 0;
}
