#include "base/text.h"
#include "cli/types/phrases.h"
#include "cli/types/printers.h"

enum {
	DETAIL_COLUMN = 40,
	COUNTS_COLUMN = 72,
};

static const char *const verdicts[] = { "added", "removed", "changed", "moved" };

void put_part(const cJSON *part, bool place_only, struct buffer *out)
{
	uint64_t bit = number_of(part, "bit_offset"), width = number_of(part, "bit_size");

	if (has_value(part, "literal")) {
		print_field(part, "", "literal", "", out);
		return;
	}
	if (!place_only) {
		print_field(part, "", "type", "", out);
		buffer_append_text(out, " at ");
	}
	if (width)
		buffer_printf(out, "%" PRIu64 ".%" PRIu64, bit / 8, bit % 8);
	else
		put_number(out, 0, part, "offset");
	if (!place_only) {
		buffer_append_text(out, ", ");
		put_count(out, width ?: number_of(part, "size"), width ? "bit" : "byte");
	}
}

static void print_entry(const char *verdict, const cJSON *entry, struct buffer *out)
{
	bool before = has_value(entry, "from"), after = has_value(entry, "to");

	buffer_printf(out, "  %-8s", verdict);
	print_field(entry, " ", "name", "", out);
	put_spaces_to(out, DETAIL_COLUMN);
	if (before)
		put_part(json_get(entry, "from"), text_equal(verdict, "moved"), out);
	buffer_append_text(out, before && after ? " -> " : "");
	if (after)
		put_part(json_get(entry, "to"), text_equal(verdict, "moved"), out);
	buffer_append_text(out, "\n");
}

static void put_side(const cJSON *side, struct buffer *out)
{
	print_field(side, "", "type", "", out);
	buffer_append_text(out, has_value(side, "type") ? ", " : "");
	put_count(out, number_of(side, "size"), "byte");
	print_field(side, " on ", "arch", "", out);
}

void print_member_changes(const cJSON *changes, struct buffer *out)
{
	const cJSON *entry;

	for (size_t i = 0; i < COUNT_OF(verdicts); i++)
		cJSON_ArrayForEach(entry, json_get(changes, verdicts[i]))
			print_entry(verdicts[i], entry, out);
}

/* Such as "alignment 8 -> 64". */
static void put_reason(const cJSON *reason, struct buffer *out)
{
	bool is_type = text_equal(json_get_text(reason, "aspect") ?: "", "type");

	print_field(reason, "", "aspect", " ", out);
	if (is_type) {
		print_field(reason, "", "from", " -> ", out);
		print_field(reason, "", "to", "", out);
	} else {
		put_number(out, 0, reason, "from");
		buffer_append_text(out, " -> ");
		put_number(out, 0, reason, "to");
	}
}

void print_type_diff(const cJSON *answer, struct buffer *out)
{
	const cJSON *from = json_get(answer, "from"), *to = json_get(answer, "to");

	put_kind_and_name(out, to);
	buffer_append_text(out, ": ");
	put_side(from, out);
	buffer_append_text(out, " -> ");
	put_side(to, out);
	buffer_append_text(out,
			   cJSON_IsTrue(json_get(answer, "identical")) ? ", identical\n" : "\n");
	if (has_value(answer, "reason")) {
		buffer_append_text(out, "  because  ");
		put_reason(json_get(answer, "reason"), out);
		buffer_append_text(out, "\n");
	}
	print_member_changes(answer, out);
	put_alternatives(out, from, "--from-id");
	put_alternatives(out, to, "--to-id");
}

/* What tells a type from others of its name. */
static void put_place(const cJSON *item, struct buffer *out)
{
	bool is_removed = !has_value(item, "to_id");
	const char *module = is_removed ? "from_module" : "to_module";
	const char *file = json_get_text(item, is_removed ? "from_file" : "to_file");

	if (file)
		buffer_printf(out, " (%s:%" PRIu64 ")",
			      printable_word(text_base_name(file), "").text,
			      number_of(item, is_removed ? "from_line" : "to_line"));
	if (!text_equal(json_get_text(item, module) ?: "vmlinux", "vmlinux"))
		print_field(item, " [", module, "]", out);
}

void print_differing_types(const cJSON *answer, struct buffer *out)
{
	const cJSON *items = json_get(answer, "items"), *item;

	buffer_append_text(out, cJSON_GetArrayItem(items, 0) ? "         old size new size  type\n"
							     : "no types differ\n");
	cJSON_ArrayForEach(item, items) {
		bool first = true;

		buffer_printf(out, "%-8s", printable_word(json_get_text(item, "status"), "").text);
		put_number(out, 9, item, "from_size");
		put_number(out, 9, item, "to_size");
		buffer_append_text(out, "  ");
		put_kind_and_name(out, item);
		put_place(item, out);
		for (size_t i = 0; i < COUNT_OF(verdicts); i++) {
			if (!number_of(item, verdicts[i]))
				continue;
			if (first)
				put_spaces_to(out, COUNTS_COLUMN);
			buffer_printf(out, "%s%" PRIu64 " %s", first ? "" : ", ",
				      number_of(item, verdicts[i]), verdicts[i]);
			first = false;
		}
		if (first && has_value(item, "reason")) {
			put_spaces_to(out, COUNTS_COLUMN);
			put_reason(json_get(item, "reason"), out);
		}
		buffer_append_text(out, "\n");
	}
	if (has_value(answer, "modules") && !number_of(json_get(answer, "modules"), "from"))
		buffer_append_text(out, "no modules were compared; see --modules\n");
	print_next_page(answer, out);
}
