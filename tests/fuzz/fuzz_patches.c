/* The text files of a Debian source package: the input is read as a .dsc, and as a patch. */
#include "tests/fuzz/fuzz.h"

#include "base/decompress.h"
#include "indexer/named_texts.h"
#include "indexer/package/dsc.h"
#include "indexer/package/patch_series.h"
#include "indexer/package/patched_file.h"
#include "tests/fuzz/allocation_limit.h"

static void read_as_dsc(struct region file)
{
	AUTO_ARRAY struct debian_part_array parts = { 0 };
	SCOPED(deb822_fini) struct deb822 fields = { 0 };
	struct error err;

	if (dsc_read(file, &fields, &err) && dsc_list_parts(&fields, &parts, &err) && !parts.count)
		abort();
}

static void read_as_patch(struct region file)
{
	AUTO_BUFFER struct buffer series = { 0 };
	AUTO_BUFFER struct buffer names = { 0 };
	AUTO_BUFFER struct buffer inputs = { 0 };
	AUTO_BUFFER struct buffer text = { 0 };
	struct error err;

	if (!patch_series_of_file(file, "fuzzed", &series, &err) ||
	    !patched_file_inputs(buffer_bytes(&series), "/a.c", &names, &err) || !names.size)
		return;

	struct cursor list = named_texts_open(buffer_bytes(&names));
	for (struct named_text input; named_text_next(&list, &input);) {
		input.present = strlen(input.name) % 2 == 0;
		if (input.present)
			input.text = BYTES_LITERAL("1\n2\n3\n\n1\n2\n3");
		named_text_append(&inputs, input);
	}
	if (!patched_file_make(buffer_bytes(&series), buffer_bytes(&inputs), &text, &err) &&
	    !*err.message)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct region file = fuzz_file(data, size);

	read_as_dsc(file);
	/* Decompression has targets of its own, and a patch may unpack to much. */
	if (compression_detect(BYTES(data, size)) == COMPRESSION_NONE)
		read_as_patch(file);
	close(file.fd);
	return 0;
}
