/* What relinfo makes of a server's answer to /oops. The input is JSON, and also each source file.
 */
#include "cli/oops/report_printer.h"
#include "tests/fuzz/fuzz.h"

static bool read_source(void *input, const struct build_id *id, const char *path,
			struct buffer *out, struct error *err)
{
	buffer_append(out, ((struct bytes *)input)->data, ((struct bytes *)input)->size);
	return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct bytes input = BYTES(data, size);
	AUTO_JSON cJSON *answer = NULL;
	struct error err;

	if (!json_parse(input, &answer, &err))
		return 0;
	for (int all = 0; all < 2; all++) {
		struct report_options options = { false, all, read_source, &input };
		AUTO_BUFFER struct buffer out = { 0 };

		if (!report_print(answer, &options, &out, &err))
			abort();
		/* No text of the server's may steer the terminal. */
		for (size_t i = 0; i < out.size; i++)
			if (out.data[i] < ' ' && out.data[i] != '\n')
				abort();
	}
	return 0;
}
