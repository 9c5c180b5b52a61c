#include "base/text.h"
#include "cli/types/phrases.h"
#include "cli/types/printers.h"

enum {
	VALUE_COLUMN = 12,
	SECTION_SIZE_COLUMN = 34,
	PLACE_WIDTH = 28,
};

static void start_row(struct buffer *out, const char *label)
{
	buffer_append_text(out, label);
	put_spaces_to(out, VALUE_COLUMN);
}

static void print_tally(const cJSON *answer, const char *key, struct buffer *out)
{
	const cJSON *list = json_get(answer, key), *item;

	cJSON_ArrayForEach(item, list) {
		start_row(out, item == list->child ? key : "");
		print_field(item, "", "name", "", out);
		buffer_append_text(out, " (");
		put_count(out, number_of(item, "units"), "unit");
		buffer_append_text(out, ")\n");
	}
}

void print_dwarf_summary(const cJSON *answer, struct buffer *out)
{
	static const char *const counts[] = { "units", "types", "functions", "variables" };
	const cJSON *sections = json_get(answer, "sections"), *item;

	print_field(answer, "build id    ", "build_id", "", out);
	print_field(answer, "\nsupplement  ", "supplement", "", out);
	buffer_append_text(out, "\nDWARF      ");
	cJSON_ArrayForEach(item, json_get(answer, "versions"))
		buffer_printf(out, " %d%s", item->valueint, item->next ? "," : "");
	buffer_append_text(out, "\n");
	for (size_t i = 0; i < COUNT_OF(counts); i++) {
		start_row(out, counts[i]);
		buffer_printf(out, "%" PRIu64 "\n", number_of(answer, counts[i]));
	}
	if (number_of(answer, "split_units")) {
		start_row(out, "not read");
		put_count(out, number_of(answer, "split_units"), "unit");
		buffer_append_text(out, " in .dwo files\n");
	}
	print_tally(answer, "languages", out);
	print_tally(answer, "producers", out);
	cJSON_ArrayForEach(item, sections) {
		start_row(out, item == sections->child ? "sections" : "");
		print_field(item, "", "name", "", out);
		put_spaces_to(out, SECTION_SIZE_COLUMN);
		buffer_printf(out, "%10s\n", text_of_size(number_of(item, "size")).text);
	}
}

void print_units(const cJSON *answer, struct buffer *out)
{
	const cJSON *item;

	buffer_append_text(out, "    offset      size  kind      language  name\n");
	cJSON_ArrayForEach(item, json_get(answer, "items")) {
		buffer_printf(out, "%#10" PRIx64, number_of(item, "offset"));
		put_number(out, 10, item, "size");
		buffer_printf(out, "  %-9s %-9s",
			      printable_word(json_get_text(item, "kind"), "-").text,
			      printable_word(json_get_text(item, "language"), "-").text);
		print_field(item, " ", "name", "", out);
		buffer_append_text(out, "\n");
	}
	print_next_page(answer, out);
}

void print_types(const cJSON *answer, struct buffer *out)
{
	const cJSON *item;

	buffer_append_text(out, "        id      size  type\n");
	cJSON_ArrayForEach(item, json_get(answer, "items")) {
		buffer_printf(out, "%10s", printable_word(json_get_text(item, "id"), "-").text);
		put_number(out, 10, item, "size");
		buffer_append_text(out, "  ");
		put_kind_and_name(out, item);
		buffer_append_text(out, "\n");
	}
	print_next_page(answer, out);
}

static void print_definitions(const cJSON *answer, const char *key, struct buffer *out)
{
	const cJSON *item;

	buffer_printf(out, "%-*s%8s  %s\n", PLACE_WIDTH, "place", "size", key);
	cJSON_ArrayForEach(item, json_get(answer, "items")) {
		print_field(item, "", has_value(item, "address") ? "address" : "section", "", out);
		if (!has_value(item, "address") && has_value(item, "offset"))
			buffer_printf(out, "+0x%" PRIx64, number_of(item, "offset"));
		if (cJSON_IsTrue(json_get(item, "thread_local")))
			buffer_append_text(out, "per thread");
		put_spaces_to(out, PLACE_WIDTH);
		put_number(out, 8, item, "size");
		print_field(item, cJSON_IsTrue(json_get(item, "external")) ? "  " : "  static ",
			    key, "", out);
		if (!text_equal(json_get_text(item, "code") ?: "described", "described"))
			print_field(item, "  [", "code", "]", out);
		put_source(out, "  // ", item);
		buffer_append_text(out, "\n");
	}
	print_next_page(answer, out);
}

void print_functions(const cJSON *answer, struct buffer *out)
{
	print_definitions(answer, "signature", out);
}

void print_variables(const cJSON *answer, struct buffer *out)
{
	print_definitions(answer, "declaration", out);
}
