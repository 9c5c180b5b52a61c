#include "cli/result_printer.h"

#include <inttypes.h>

#include "base/text.h"
#include "cli/fields.h"

void print_result_heading(const cJSON *result, struct buffer *out)
{
	bool in_symbol = json_get(result, "symbol");

	print_field(result, "", "address", "", out);
	print_field(result, " ",
		    json_get(result, "demangled_symbol") ? "demangled_symbol"
		    : in_symbol                          ? "symbol"
							 : "section",
		    "", out);
	if (in_symbol || json_get(result, "section"))
		buffer_printf(out, "+0x%" PRIx64,
			      number_of(result, in_symbol ? "symbol_offset" : "section_offset"));
	print_field(result, " [", "module", "]", out);
}

static void print_frame(const cJSON *frame, struct buffer *out)
{
	buffer_append_text(out, "    ");
	text_append_printable(out, json_get_text(frame, "demangled") ?: json_get_text(frame, "function") ?: "??");
	print_field(frame, " at ", "file", "", out);
	if (json_get_text(frame, "file") && number_of(frame, "line")) {
		buffer_printf(out, ":%" PRIu64, number_of(frame, "line"));
		if (number_of(frame, "column"))
			buffer_printf(out, ":%" PRIu64, number_of(frame, "column"));
	}
	buffer_append_text(out, cJSON_IsTrue(json_get(frame, "inlined")) ? " (inlined)\n" : "\n");
}

static void print_own_details(const cJSON *result, struct buffer *out)
{
	const cJSON *frame;

	cJSON_ArrayForEach(frame, json_get(result, "frames"))
		print_frame(frame, out);
	print_field(result, "    error: ", "error", "\n", out);
	print_field(result, "    warning: ", "warning", "\n", out);
}

void print_result_details(const cJSON *result, struct buffer *out)
{
	const cJSON *candidate;

	print_own_details(result, out);
	cJSON_ArrayForEach(candidate, json_get(result, "candidates")) {
		buffer_append_text(out, "  perhaps ");
		print_result_heading(candidate, out);
		buffer_append_text(out, "\n");
		print_own_details(candidate, out);
	}
}
