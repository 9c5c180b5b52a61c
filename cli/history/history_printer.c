#include "cli/history/history_printer.h"

#include "base/text.h"
#include "cli/types/phrases.h"
#include "cli/types/printers.h"

static void put_item(const cJSON *list, int position, const char *before, struct buffer *out)
{
	buffer_append_text(out, before);
	text_append_printable(out, cJSON_GetStringValue(cJSON_GetArrayItem(list, position)) ?: "?");
}

static void put_function(const cJSON *function, struct buffer *out)
{
	const cJSON *symbol;
	const char *before = " to ";

	buffer_append_text(out, has_value(function, "signature") ? "" : "(no signature)");
	print_field(function, "", "signature", "", out);
	buffer_append_text(out, has_value(function, "attach") ? "" : ", no symbol");
	print_field(function, ", ", "attach", "", out);
	cJSON_ArrayForEach(symbol, json_get(function, "symbols")) {
		buffer_append_text(out, before);
		text_append_printable(out, cJSON_GetStringValue(symbol) ?: "?");
		before = " and ";
	}
}

static void put_facts(const cJSON *facts, struct buffer *out)
{
	if (cJSON_IsFalse(json_get(facts, "present"))) {
		buffer_append_text(out, "absent");
	} else if (json_get(facts, "signature")) {
		put_function(facts, out);
	} else if (has_value(facts, "offset") || has_value(facts, "literal")) {
		put_part(facts, false, out);
	} else if (has_value(facts, "size")) {
		print_field(facts, "", "type", ", ", out);
		put_count(out, number_of(facts, "size"), "byte");
	} else if (has_value(facts, "type")) {
		print_field(facts, "", "type", "", out);
	} else {
		buffer_append_text(out, cJSON_IsTrue(json_get(facts, "present")) ? "present" : "-");
	}
	print_field(facts, ", in ", "module", "", out);
}

static bool lists_text(const cJSON *list, const char *text)
{
	const cJSON *each;

	cJSON_ArrayForEach(each, list)
		if (text_equal(cJSON_GetStringValue(each) ?: "", text))
			return true;
	return false;
}

static void print_span(const cJSON *span, struct buffer *out)
{
	const cJSON *releases = json_get(span, "releases"), *changes = json_get(span, "changes");
	const cJSON *alternatives = json_get(span, "alternatives"), *each;
	int count = cJSON_GetArraySize(releases);

	put_item(releases, 0, "", out);
	if (count > 1) {
		put_item(releases, count - 1, " to ", out);
		buffer_printf(out, " (%d kernels)", count);
	}
	buffer_append_text(out, ": ");
	put_facts(span, out);
	if (cJSON_GetArraySize(alternatives))
		put_source(out, ", ", span);
	buffer_append_text(out, "\n");
	if (lists_text(json_get(changes, "differences"), "members"))
		print_member_changes(changes, out);
	cJSON_ArrayForEach(each, alternatives) {
		buffer_append_text(out, "  another of this name: ");
		put_facts(each, out);
		put_source(out, ", ", each);
		buffer_append_text(out, "\n");
	}
}

void print_history(const cJSON *answer, struct buffer *out)
{
	const cJSON *kernels = json_get(answer, "kernels"), *each;

	put_kind_and_name(out, answer);
	print_field(answer, ".", "member", "", out);
	buffer_append_text(out, " in ");
	put_count(out, number_of(kernels, "searched"), "kernel");
	buffer_append_text(out, "\n");
	cJSON_ArrayForEach(each, json_get(answer, "items")) {
		/* Only the first of a CPU and flavour has none. */
		if (!has_value(each, "changes")) {
			print_field(each, "\n", "arch", "", out);
			print_field(each, ", ", "flavour", "", out);
			buffer_append_text(out, "\n");
		}
		print_span(each, out);
	}
	cJSON_ArrayForEach(each, json_get(kernels, "left_out"))
		if (text_equal(json_get_text(each, "state") ?: "", "skipped")) {
			print_field(each, "skipped ", "release", "", out);
			print_field(each, " for ", "arch", "", out);
			print_field(each, ": ", "reason", "", out);
			buffer_append_text(out, "\n");
		}
}
