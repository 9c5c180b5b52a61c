#include "cli/sframe_printer.h"

#include <inttypes.h>

#include "cli/fields.h"

static void print_mark(const cJSON *object, const char *key, const char *text, struct buffer *out)
{
	if (cJSON_IsTrue(json_get(object, key)))
		buffer_append_text(out, text);
}

static void print_place(const cJSON *function, struct buffer *out)
{
	if (json_get_text(function, "address")) {
		print_field(function, "", "address", "", out);
	} else if (json_get_text(function, "section")) {
		print_field(function, "", "section", "", out);
		buffer_printf(out, "+0x%" PRIx64, number_of(function, "offset"));
	} else {
		buffer_append_text(out, "(discarded)");
	}
	print_field(function, " ", "name", "", out);
	buffer_printf(out, ": %" PRIu64 " bytes", number_of(function, "size"));
}

static void print_function(const cJSON *function, struct buffer *out)
{
	print_place(function, out);
	buffer_printf(out, ", frame %" PRIu64 "%s", number_of(function, "frame_size"),
		      cJSON_IsTrue(json_get(function, "frame_size_exact")) ? "" : " or more");
	if (number_of(function, "repeat_size"))
		buffer_printf(out, ", repeats every %" PRIu64, number_of(function, "repeat_size"));
	print_mark(function, "signal_frame", ", signal frame", out);
	print_field(function, ", signs with key ", "ra_key", "", out);
	buffer_append_text(out, "\n");
}

static struct short_text rule_text(const cJSON *row, const char *key)
{
	return printable_word(json_get_text(json_get(row, key), "text"), "same");
}

static void print_row(const cJSON *row, struct buffer *out)
{
	buffer_printf(out, "    +0x%-6" PRIx64, number_of(row, "offset"));
	if (cJSON_IsTrue(json_get(row, "outermost")))
		buffer_append_text(out, " outermost");
	else
		buffer_printf(out, " cfa %-12s fp %-12s ra %s", rule_text(row, "cfa").text,
			      rule_text(row, "fp").text, rule_text(row, "ra").text);
	print_mark(row, "ra_signed", ", signed", out);
	buffer_append_text(out, "\n");
}

static void print_gaps(const cJSON *list, const char *indent, struct buffer *out)
{
	const cJSON *gap;

	cJSON_ArrayForEach(gap, list) {
		buffer_append_text(out, indent);
		print_place(gap, out);
		buffer_append_text(out, "\n");
	}
}

static void print_row_in_force(const cJSON *at, struct buffer *out)
{
	if (cJSON_IsObject(at))
		print_function(json_get(at, "function"), out);
	if (cJSON_IsObject(json_get(at, "row")))
		print_row(json_get(at, "row"), out);
	else
		buffer_append_text(out, "no row covers that address\n");
}

void print_sframe_summary(const cJSON *answer, struct buffer *out)
{
	const cJSON *coverage = json_get(answer, "coverage"), *item;
	const cJSON *gaps = json_get(coverage, "uncovered");
	uint64_t uncovered = number_of(coverage, "uncovered_count");

	if (json_get(answer, "at")) {
		print_row_in_force(json_get(answer, "at"), out);
		return;
	}
	buffer_printf(out, "version    %" PRIu64, number_of(answer, "version"));
	print_field(answer, ", ", "abi", "", out);
	cJSON_ArrayForEach(item, json_get(answer, "flags"))
		buffer_printf(out, ", %s", printable_word(cJSON_GetStringValue(item), "?").text);
	buffer_printf(out, "\ntables     %" PRIu64 "\nfunctions  %" PRIu64 "\nrows       %" PRIu64,
		      number_of(answer, "table_count"), number_of(answer, "function_count"),
		      number_of(answer, "row_count"));
	buffer_printf(out, "\ncovered    %" PRIu64 " of %" PRIu64 " bytes of code, %.1f%%\n",
		      number_of(coverage, "covered_bytes"), number_of(coverage, "code_bytes"),
		      100 * cJSON_GetNumberValue(json_get(coverage, "share")));
	if (number_of(answer, "function_count"))
		buffer_append_text(out, "\nlargest frames\n");
	cJSON_ArrayForEach(item, json_get(answer, "largest_frames")) {
		buffer_append_text(out, "  ");
		print_function(item, out);
	}
	if (uncovered)
		buffer_append_text(out, "\nnot covered\n");
	print_gaps(gaps, "  ", out);
	if (uncovered > (uint64_t)cJSON_GetArraySize(gaps))
		buffer_printf(out, "  --uncovered lists all %" PRIu64 "\n", uncovered);
}

void print_sframe_functions(const cJSON *answer, struct buffer *out)
{
	const cJSON *function, *row;

	cJSON_ArrayForEach(function, json_get(answer, "items")) {
		print_function(function, out);
		cJSON_ArrayForEach(row, json_get(function, "rows"))
			print_row(row, out);
	}
	print_next_page(answer, out);
}

void print_sframe_uncovered(const cJSON *answer, struct buffer *out)
{
	print_gaps(json_get(answer, "items"), "", out);
	print_next_page(answer, out);
}
