/* Both views of any bytes. What we write must be readable, and must be a fixed point. */
#include "tests/fuzz/fuzz.h"

#include "relocator/view.h"

static bool make_view(struct bytes input, enum view view, struct buffer *out)
{
	AUTO_FREE uint8_t *copy = fuzz_copy(input.data, input.size);
	SCOPED(elf_image_fini) struct elf_image image = { 0 };
	struct buffer_writer writer = buffer_writer_to(out);
	const struct layout layout = { .base = 0x10000 };
	struct relocation_report report;
	struct error err;

	return elf_image_init(&image, copy, input.size, &err) &&
	       view_write(&image, view, &layout, &fuzz_workspace, &writer.writer, &report, &err);
}

static void check_view(struct bytes input, enum view view)
{
	AUTO_BUFFER struct buffer once = { 0 };
	AUTO_BUFFER struct buffer twice = { 0 };

	if (make_view(input, view, &once) &&
	    (!make_view(buffer_bytes(&once), view, &twice) || once.size != twice.size ||
	     memcmp(once.data, twice.data, once.size) != 0))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	check_view(BYTES(data, size), VIEW_PORTABLE);
	check_view(BYTES(data, size), VIEW_LINKED);
	return 0;
}
