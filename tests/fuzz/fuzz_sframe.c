/* The input is an ELF file to ask every SFrame question of, or else the bare section. */
#include "tests/fuzz/one_file.h"

#include "inspector/sframe/decode.h"
#include "inspector/sframe/query.h"

static void read_bare_section(struct bytes bytes)
{
	SCOPED(sframe_section_fini) struct sframe_section section = { 0 };
	struct sframe_row row;
	uint64_t row_count = 0;
	struct error err;

	if (!sframe_section_init(&section, bytes, &err))
		return;
	ARRAY_FOREACH(each, &section.functions) {
		struct sframe_rows rows = sframe_rows_of(&section, each);

		while (sframe_rows_next(&rows, &row))
			row_count++;
		sframe_row_at(&section, rows.function, rows.function->size / 2, &row);
	}
	if (row_count != section.row_count)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	SCOPED(one_file_fini) struct one_file file = one_file_of(data, size);

	if (!file.file) {
		read_bare_section(BYTES(data, size));
		return 0;
	}
	one_file_ask(&file, query_sframe, "{\"address\": \"0x1060\"}", "");
	one_file_ask(&file, query_sframe_functions, "{\"rows\": \"1\", \"sort\": \"name\"}", "");
	one_file_ask(&file, query_sframe_uncovered, "{\"limit\": \"2\"}", "");
	return 0;
}
