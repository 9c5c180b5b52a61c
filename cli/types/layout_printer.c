/* A layout as a C listing, with offsets in the left margin, where long names cannot push them. */
#include <stdio.h>

#include "base/text.h"
#include "cli/types/phrases.h"
#include "cli/types/printers.h"

enum {
	MARGIN = 19,
	INDENT = 4,
};

struct listing {
	struct buffer *out;
	bool hex;
	uint64_t line_size, next_line; /* of the cache */
	unsigned depth;
};

static void print_body(struct listing *listing, const cJSON *record, uint64_t end);

static void start_code(struct listing *listing)
{
	put_spaces_to(listing->out, MARGIN + INDENT * listing->depth);
}

static void print_margin(struct listing *listing, uint64_t bit, uint64_t bits, bool in_bits)
{
	char offset[24], size[24];

	snprintf(offset, sizeof offset, listing->hex ? "%#" PRIx64 : "%" PRIu64, bit / 8);
	snprintf(size, sizeof size, listing->hex ? "%#" PRIx64 : "%" PRIu64, bits / 8);
	if (in_bits)
		buffer_printf(listing->out, "%7s.%" PRIu64 " %5" PRIu64 "b", offset, bit % 8, bits);
	else
		buffer_printf(listing->out, "%7s %8s", offset, size);
	start_code(listing);
}

static void mark_cache_line(struct listing *listing, uint64_t offset)
{
	uint64_t line = offset / listing->line_size, into = offset % listing->line_size;

	if (line < listing->next_line)
		return;
	listing->next_line = line + 1;
	start_code(listing);
	buffer_printf(listing->out, "/* ---- cache line %" PRIu64, line);
	if (into) {
		buffer_append_text(listing->out, " began ");
		put_count(listing->out, into, "byte");
		buffer_append_text(listing->out, " ago");
	}
	buffer_append_text(listing->out, " ---- */\n");
}

/* Prints the holes of both lists that start before `bit`, and moves past them. */
static void print_holes(struct listing *listing, const cJSON **holes, const cJSON **bit_holes,
			uint64_t bit)
{
	for (;;) {
		uint64_t whole = *holes ? 8 * number_of(*holes, "offset") : UINT64_MAX;
		uint64_t part = *bit_holes ? number_of(*bit_holes, "bit_offset") : UINT64_MAX;

		if (whole >= bit && part >= bit)
			return;
		if (whole < part) {
			print_margin(listing, whole, 8 * number_of(*holes, "size"), false);
			*holes = (*holes)->next;
		} else {
			print_margin(listing, part, number_of(*bit_holes, "bit_size"), true);
			*bit_holes = (*bit_holes)->next;
		}
		buffer_append_text(listing->out,
				   whole < part ? "/* hole */\n" : "/* unused bits */\n");
	}
}

/* Prints a declaration with the members of `record` in place of its `{...}`. */
static void print_unfolded(struct listing *listing, const char *declaration, const cJSON *record,
			   uint64_t end)
{
	const char *gap = strstr(declaration, "{...}");
	AUTO_FREE char *head =
		strndup(declaration, gap ? (size_t)(gap - declaration) : strlen(declaration));

	listing->out->failed |= !head;
	text_append_printable(listing->out, head ?: "");
	buffer_append_text(listing->out, gap ? "{\n" : " {\n");
	print_body(listing, record, end);
	start_code(listing);
	buffer_append_text(listing->out, "}");
	text_append_printable(listing->out, gap ? gap + strlen("{...}") : "");
}

static uint64_t first_bit(const cJSON *member)
{
	return has_value(member, "bit_size") ? number_of(member, "bit_offset")
					     : 8 * number_of(member, "offset");
}

static uint64_t first_element_size(const cJSON *member)
{
	uint64_t size = number_of(member, "size");
	const cJSON *count;

	cJSON_ArrayForEach(count, json_get(member, "dimensions"))
		size = count->valuedouble >= 1 && count->valuedouble < 0x1p64
			       ? size / (uint64_t)count->valuedouble
			       : 0;
	return size;
}

static void print_member(struct listing *listing, const cJSON *member)
{
	uint64_t offset = number_of(member, "offset"), width = number_of(member, "bit_size");
	uint64_t next_line = listing->next_line;
	struct buffer *out = listing->out;
	const char *role = json_get_text(member, "role");

	if (has_value(member, "offset"))
		print_margin(listing, first_bit(member), width ?: 8 * number_of(member, "size"),
			     width);
	else
		start_code(listing);
	if (has_value(member, "members")) {
		print_unfolded(listing, json_get_text(member, "declaration") ?: "", member,
			       offset + first_element_size(member));
		listing->next_line = next_line;
	} else {
		print_field(member, "", "declaration", "", out);
	}
	if (width)
		buffer_printf(out, " : %" PRIu64, width);
	buffer_append_text(out, ";");
	if (role)
		buffer_printf(out, " /* %s */",
			      text_equal(role, "virtual_base") ? "virtual base"
							       : printable_word(role, "").text);
	if (has_value(member, "alignment"))
		buffer_printf(out, " /* aligned to %" PRIu64 " */", number_of(member, "alignment"));
	buffer_append_text(out, "\n");
}

static const cJSON *first_of(const cJSON *object, const char *key)
{
	return cJSON_GetArrayItem(json_get(object, key), 0);
}

static void print_body(struct listing *listing, const cJSON *record, uint64_t end)
{
	const cJSON *holes = first_of(record, "holes"), *bit_holes = first_of(record, "bit_holes");
	uint64_t padding = number_of(record, "padding");
	const cJSON *item;

	listing->depth++;
	cJSON_ArrayForEach(item, json_get(record, "members")) {
		print_holes(listing, &holes, &bit_holes, first_bit(item));
		mark_cache_line(listing, first_bit(item) / 8);
		print_member(listing, item);
	}
	print_holes(listing, &holes, &bit_holes, UINT64_MAX);
	if (padding && padding <= end) {
		print_margin(listing, 8 * (end - padding), 8 * padding, false);
		buffer_append_text(listing->out, "/* padding */\n");
	}
	listing->depth--;
}

static void print_enumerators(const cJSON *answer, const char *head, bool hex, struct buffer *out)
{
	const cJSON *item;
	uint64_t value;

	text_append_printable(out, text_equal(head, "enum {...}") ? "enum" : head);
	buffer_append_text(out, " {\n");
	cJSON_ArrayForEach(item, json_get(answer, "enumerators")) {
		print_field(item, "    ", "name", "", out);
		if (hex && text_parse_decimal(json_get_text(item, "literal") ?: "", &value))
			buffer_printf(out, " = %#" PRIx64, value);
		else
			print_field(item, " = ", "literal", "", out);
		buffer_append_text(out, ",\n");
	}
	buffer_append_text(out, "};\n");
}

static void print_total(const cJSON *list, const char *key, const char *noun, const char *unit,
			struct buffer *out)
{
	uint64_t count = 0, total = 0;
	const cJSON *item;

	cJSON_ArrayForEach(item, list) {
		count++;
		total += number_of(item, key);
	}
	if (!count)
		return;
	buffer_append_text(out, ", ");
	put_count(out, total, unit);
	buffer_append_text(out, " in ");
	put_count(out, count, noun);
}

static void print_totals(const cJSON *answer, struct buffer *out)
{
	if (!has_value(answer, "size")) {
		buffer_append_text(out, "it has no size\n");
		return;
	}
	put_count(out, number_of(answer, "size"), "byte");
	buffer_printf(out, ", aligned to %" PRIu64 "%s", number_of(answer, "alignment"),
		      cJSON_IsTrue(json_get(answer, "packed")) ? ", packed" : "");
	print_field(answer, ", ", "encoding", "", out);
	if (first_of(answer, "members")) {
		buffer_append_text(out, ", ");
		put_count(out, (uint64_t)cJSON_GetArraySize(json_get(answer, "members")), "member");
		buffer_append_text(out, ", ");
		put_count(out, number_of(answer, "cache_lines"), "cache line");
	}
	print_total(json_get(answer, "holes"), "size", "hole", "byte", out);
	print_total(json_get(answer, "bit_holes"), "bit_size", "bit hole", "bit", out);
	if (number_of(answer, "padding")) {
		buffer_append_text(out, ", ");
		put_count(out, number_of(answer, "padding"), "byte");
		buffer_append_text(out, " of padding");
	}
	buffer_append_text(out, "\n");
}

static void print_type(const cJSON *answer, bool hex, struct buffer *out)
{
	struct listing listing = { out, hex, number_of(answer, "cache_line_size") ?: 1, 1 };
	const cJSON *resolved = json_get(answer, "resolved");
	const char *kind = json_get_text(resolved ?: answer, "kind") ?: "";
	AUTO_BUFFER struct buffer head = { 0 };

	if (resolved) {
		print_field(resolved, "", "type", "", &head);
		print_field(answer, "typedef ", "declaration", ";\n", out);
	} else {
		put_kind_and_name(&head, answer);
	}
	if (text_equal(kind, "enum")) {
		print_enumerators(answer, buffer_text(&head), hex, out);
	} else if (text_lists_word("struct union class", kind) && has_value(answer, "size")) {
		buffer_append_text(out, " offset     size\n");
		print_margin(&listing, 0, 8 * number_of(answer, "size"), false);
		print_unfolded(&listing, buffer_text(&head), answer, number_of(answer, "size"));
		buffer_append_text(out, ";\n");
	} else if (!resolved ||
		   !text_equal(json_get_text(answer, "type") ?: "", buffer_text(&head))) {
		buffer_printf(out, "%s%s\n", resolved ? "which is " : "", buffer_text(&head));
	}
	out->failed |= head.failed;
	buffer_append_text(out, "\n");
	print_totals(answer, out);
	put_source(out, "declared at ", answer);
	buffer_append_text(out, has_value(answer, "file") ? "\n" : "");
	put_alternatives(out, answer, "--id");
}

void print_layout(const cJSON *answer, struct buffer *out)
{
	print_type(answer, false, out);
}

void print_layout_in_hex(const cJSON *answer, struct buffer *out)
{
	print_type(answer, true, out);
}
